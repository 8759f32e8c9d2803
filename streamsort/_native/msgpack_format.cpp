// A stream of MessagePack [key, value] arrays.
#include "msgpack.h"

namespace streamsort {
namespace {

using msgpack::read_head;
using msgpack::Type;

constexpr size_t kIncomplete = SIZE_MAX;

// Where the object at `at` ends, which may be past the input.
size_t skip(View input, size_t at, int depth) {
  const auto head = at < input.size() ? read_head(input.substr(at)) : std::nullopt;
  if (!head) return kIncomplete;
  at += head->size;
  if (head->has_payload()) {
    check_claimed_size(at + head->value);
    return at + head->value;
  }
  if (head->type != Type::array && head->type != Type::map) return at;
  check_nesting(depth);
  uint64_t objects = head->value * (head->type == Type::map ? 2 : 1);
  check_claimed_size(at + objects);
  while (objects-- && at != kIncomplete) at = skip(input, at, depth + 1);
  return at;
}

class Msgpack final : public Format {
 public:
  bool read(View input, Record& record) const override {
    const auto head = read_head(input);
    if (!head) return false;
    if (head->type != Type::array || head->value != 2) {
      throw BadRecord("the record is not a msgpack [key, value] array");
    }
    const size_t key_end = skip(input, head->size, 0), end = skip(input, key_end, 0);
    if (end > input.size()) return false;
    record.whole = record.body = input.substr(0, end);
    record.key = input.substr(head->size, key_end - head->size);
    record.value = record.whole.substr(key_end);
    return true;
  }

  Record write(View key, View value, Bytes& out) const override {
    const size_t start = out.size();
    out.push(0x92), out.append(key), out.append(value);
    return written_record(*this, out, start);
  }

  // The fields of a key that is an array are its elements.
  View leading_fields(View key, size_t count, Bytes& scratch) const override {
    const auto head = *read_head(key);
    if (head.type != Type::array || head.value <= count) return key;
    size_t end = head.size;
    for (size_t i = 0; i < count; ++i) end = skip(key, end, 0);
    scratch.clear();
    scratch.push(0xdd), scratch.push_big_endian(count, 4);
    scratch.append(key.substr(head.size, end - head.size));
    return scratch.view();
  }

  bool read_number(const Record& record, Tally& number) const override {
    const auto head = *read_head(record.value);
    if (head.type == Type::natural) {
      number.set_unsigned(head.value);
    } else if (head.type == Type::negative) {
      number.set(static_cast<int64_t>(head.value));
    } else if (head.type == Type::real) {
      number.set_float(head.real());
    } else {
      throw BadRecord("is not a number", BadRecord::Cause::not_a_number,
                      read_string(record.value).value_or(record.value));
    }
    return true;
  }

  void write_number(const Tally& number, Bytes& out) const override {
    if (number.floating()) return write_double(0xcb, number, "msgpack", out);
    const auto value = number.integer();
    if (!value || *value < INT64_MIN || *value > UINT64_MAX) refuse_result(number, "msgpack");
    const auto bits = static_cast<uint64_t>(*value);
    if (*value >= -32 && *value < 128) return out.push(static_cast<uint8_t>(bits));
    const __int128 needed = *value < 0 ? ~*value * 2 : *value;
    int step = 0;
    while (needed >> (8 << step)) ++step;
    out.push((*value < 0 ? 0xd0 : 0xcc) + step), out.push_big_endian(bits, size_t{1} << step);
  }

  bool has_floats() const override { return true; }

  std::optional<View> read_string(View value) const override {
    const auto head = *read_head(value);
    return head.type == Type::string ? std::optional(value.substr(head.size)) : std::nullopt;
  }

  void write_string(View text, Bytes& out) const override {
    if (text.size() < 32) {
      out.push(static_cast<uint8_t>(0xa0 + text.size()));
    } else {
      out.push(0xda), out.push_big_endian(text.size(), 2);
    }
    out.append(text);
  }
};

}  // namespace

std::shared_ptr<Format> msgpack_format() { return std::make_shared<Msgpack>(); }

}  // namespace streamsort
