// Hadoop's binary formats: typedbytes, rawbytes, and pairs of IntWritable.
#include "format.h"

namespace streamsort {
namespace {

constexpr size_t kIncomplete = SIZE_MAX;

// The 32-bit length at `at`, of things that take at least `unit` bytes each.
size_t read_length(View input, size_t at, size_t unit = 1) {
  const int64_t length = load_signed_big_endian(input.data() + at, 4);
  if (length < 0) throw BadRecord("the record has the negative length " + std::to_string(length));
  check_claimed_size(at + 4 + length * unit);
  return length;
}

// Where a length and that many bytes end.
size_t skip_sized(View input, size_t at) {
  if (at > input.size() || input.size() - at < 4) return kIncomplete;
  return at + 4 + read_length(input, at);
}

bool cut(View input, size_t key_end, size_t end, size_t length_size, Record& record) {
  if (end > input.size()) return false;
  record.whole = record.body = input.substr(0, end);
  record.key = input.substr(length_size, key_end - length_size);
  record.value = record.whole.substr(key_end + length_size);
  return true;
}

class RawBytes final : public Format {
 public:
  bool read(View input, Record& record) const override {
    const size_t key_end = skip_sized(input, 0);
    return cut(input, key_end, skip_sized(input, key_end), 4, record);
  }

  Record write(View key, View value, Bytes& out) const override {
    const size_t start = out.size();
    for (const View part : {key, value}) {
      store(out.extend(4), __builtin_bswap32(static_cast<uint32_t>(part.size())));
      out.append(part);
    }
    return written_record(*this, out, start);
  }
};

class IntWritable final : public Format {
 public:
  bool read(View input, Record& record) const override { return cut(input, 4, 8, 0, record); }
  Extent measure(View chunk) const override { return {chunk.size() / 8 * 8, chunk.size() / 8}; }

  Record write(View key, View value, Bytes& out) const override {
    out.append(key), out.append(value);
    return written_record(*this, out, out.size() - key.size() - value.size());
  }

  bool read_number(const Record& record, Tally& number) const override {
    number.set(load_signed_big_endian(record.value.data(), 4));
    return true;
  }

  void write_number(const Tally& number, Bytes& out) const override {
    const auto value = number.integer();
    if (!value || *value < INT32_MIN || *value > INT32_MAX) refuse_result(number, "intwritable");
    out.push_big_endian(static_cast<uint64_t>(*value), 4);
  }
};

class TypedBytes final : public Format {
 public:
  bool read(View input, Record& record) const override {
    const size_t key_end = skip(input, 0, 0);
    return cut(input, key_end, skip(input, key_end, 0), 0, record);
  }

  Record write(View key, View value, Bytes& out) const override {
    out.append(key), out.append(value);
    return written_record(*this, out, out.size() - key.size() - value.size());
  }

  bool read_number(const Record& record, Tally& number) const override {
    const auto code = static_cast<uint8_t>(record.value[0]);
    const View payload = record.value.substr(1);
    if (code == kByte || code == kInt || code == kLong) {
      number.set(load_signed_big_endian(payload.data(), payload.size()));
    } else if (code == kFloat || code == kDouble) {
      const uint64_t bits = load_big_endian(payload.data(), payload.size());
      number.set_float(code == kFloat ? load<float>(&bits) : load<double>(&bits));
    } else {
      throw BadRecord("is not a number", BadRecord::Cause::not_a_number,
                      read_string(record.value).value_or(record.value));
    }
    return true;
  }

  void write_number(const Tally& number, Bytes& out) const override {
    if (number.floating()) return write_double(kDouble, number, "typedbytes", out);
    const auto value = number.integer();
    if (!value || *value < INT64_MIN || *value > INT64_MAX) refuse_result(number, "typedbytes");
    const bool small = *value >= INT32_MIN && *value <= INT32_MAX;
    out.push(small ? kInt : kLong);
    out.push_big_endian(static_cast<uint64_t>(*value), small ? 4 : 8);
  }

  bool has_floats() const override { return true; }

  std::optional<View> read_string(View value) const override {
    return value[0] == kString ? std::optional(value.substr(5)) : std::nullopt;
  }

  void write_string(View text, Bytes& out) const override {
    out.push(kString), out.push_big_endian(text.size(), 4), out.append(text);
  }

 private:
  enum Code : uint8_t {
    kBytes,
    kByte,
    kBool,
    kInt,
    kLong,
    kFloat,
    kDouble,
    kString,
    kVector,
    kList,
    kMap,
    kFirstCustom = 50,
    kLastCustom = 200,
    kEndOfList = 255,
  };

  // Where the object at `at` ends, which may be past the input.
  static size_t skip(View input, size_t at, int depth) {
    if (at >= input.size()) return kIncomplete;
    const auto code = static_cast<uint8_t>(input[at++]);
    if (code == kByte || code == kBool) return at + 1;
    if (code == kInt || code == kFloat) return at + 4;
    if (code == kLong || code == kDouble) return at + 8;
    if (code == kBytes || code == kString || (code >= kFirstCustom && code <= kLastCustom)) {
      return skip_sized(input, at);
    }
    if (code > kMap) throw BadRecord(std::to_string(code) + " is not a typedbytes type code");
    check_nesting(depth);
    if (code == kList) {
      while (at < input.size() && static_cast<uint8_t>(input[at]) != kEndOfList) {
        at = skip(input, at, depth + 1);
      }
      return at < input.size() ? at + 1 : kIncomplete;
    }
    if (input.size() - at < 4) return kIncomplete;
    const size_t per_item = code == kMap ? 2 : 1;
    size_t objects = read_length(input, at, 2 * per_item) * per_item;
    for (at += 4; objects-- && at != kIncomplete;) at = skip(input, at, depth + 1);
    return at;
  }
};

}  // namespace

std::shared_ptr<Format> typedbytes_format() { return std::make_shared<TypedBytes>(); }
std::shared_ptr<Format> rawbytes_format() { return std::make_shared<RawBytes>(); }
std::shared_ptr<Format> intwritable_format() { return std::make_shared<IntWritable>(); }

}  // namespace streamsort
