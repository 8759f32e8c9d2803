// The head of a MessagePack object: its type, and its value or its size. One value has many
// spellings, and they all give the same type and value here.
#pragma once

#include <optional>

#include "base/bad_record.h"

namespace streamsort::msgpack {

// The first code of each family. Within a family, each next code doubles the width.
enum Code : uint8_t {
  kFixMap = 0x80,
  kFixArray = 0x90,
  kFixString = 0xa0,
  kNil = 0xc0,
  kNeverUsed = 0xc1,
  kTrue = 0xc3,
  kBytes8 = 0xc4,
  kExt8 = 0xc7,
  kFloat32 = 0xca,
  kFloat64 = 0xcb,
  kUnsigned8 = 0xcc,
  kSigned8 = 0xd0,
  kFixExt1 = 0xd4,
  kString8 = 0xd9,
  kString16 = 0xda,
  kArray16 = 0xdc,
  kArray32 = 0xdd,
  kMap16 = 0xde,
  kFixNegative = 0xe0,
};

enum class Type : uint8_t { nil, boolean, natural, negative, real, string, bytes, array, map, ext };

struct Head {
  Type type;
  size_t size;     // of the head itself
  uint64_t value;  // a number's bits, a count of members, or the length of what follows

  double real() const { return load<double>(&value); }
  bool has_payload() const {
    return type == Type::string || type == Type::bytes || type == Type::ext;
  }
};

// The type of a code that a big-endian number follows, and the width of that number.
inline std::pair<Type, size_t> type_and_width(uint8_t code) {
  if (code < kExt8) return {Type::bytes, 1u << (code - kBytes8)};
  if (code < kFloat32) return {Type::ext, 1u << (code - kExt8)};
  if (code < kUnsigned8) return {Type::real, 4u << (code - kFloat32)};
  if (code < kSigned8) return {Type::natural, 1u << (code - kUnsigned8)};
  if (code < kFixExt1) return {Type::negative, 1u << (code - kSigned8)};
  if (code < kArray16) return {Type::string, 1u << (code - kString8)};
  if (code < kMap16) return {Type::array, 2u << (code - kArray16)};
  return {Type::map, 2u << (code - kMap16)};
}

// Empty if the head is not all there. An extension's type byte counts as payload.
inline std::optional<Head> read_head(View input) {
  if (input.empty()) return {};
  const auto code = static_cast<uint8_t>(input[0]);
  const auto past = [code](Code first) { return static_cast<uint64_t>(code - first); };
  if (code < kFixMap) return Head{Type::natural, 1, code};
  if (code < kFixArray) return Head{Type::map, 1, past(kFixMap)};
  if (code < kFixString) return Head{Type::array, 1, past(kFixArray)};
  if (code < kNil) return Head{Type::string, 1, past(kFixString)};
  if (code >= kFixNegative) return Head{Type::negative, 1, code | ~uint64_t{0xff}};
  if (code == kNil) return Head{Type::nil, 1, 0};
  if (code == kNeverUsed) throw BadRecord("0xc1 is not a msgpack type");
  if (code <= kTrue) return Head{Type::boolean, 1, code == kTrue ? 1u : 0u};
  if (code >= kFixExt1 && code < kString8) return Head{Type::ext, 1, 1 + (1u << past(kFixExt1))};

  const auto [type, width] = type_and_width(code);
  if (input.size() <= width) return {};
  Head head{type, 1 + width, load_big_endian(input.data() + 1, width)};
  if (type == Type::ext) {
    ++head.value;
  } else if (type == Type::negative) {
    const int64_t value = load_signed_big_endian(input.data() + 1, width);
    head.type = value < 0 ? Type::negative : Type::natural;
    head.value = static_cast<uint64_t>(value);
  } else if (code == kFloat32) {
    store(&head.value, static_cast<double>(load<float>(&head.value)));
  }
  return head;
}

}  // namespace streamsort::msgpack
