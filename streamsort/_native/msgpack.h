// The heads of MessagePack objects, shared by the format and the key order.
#pragma once

#include "format.h"

namespace streamsort::msgpack {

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

// Empty if the head is not all there. An extension's type byte counts as payload.
inline std::optional<Head> read_head(View input) {
  if (input.empty()) return {};
  const auto code = static_cast<uint8_t>(input[0]);
  if (code < 0x80) return Head{Type::natural, 1, code};
  if (code < 0x90) return Head{Type::map, 1, code & 15u};
  if (code < 0xa0) return Head{Type::array, 1, code & 15u};
  if (code < 0xc0) return Head{Type::string, 1, code & 31u};
  if (code >= 0xe0) return Head{Type::negative, 1, code | ~uint64_t{0xff}};
  if (code == 0xc0) return Head{Type::nil, 1, 0};
  if (code == 0xc1) throw BadRecord("0xc1 is not a msgpack type");
  if (code < 0xc4) return Head{Type::boolean, 1, code & 1u};
  if (code >= 0xd4 && code < 0xd9) return Head{Type::ext, 1, 1 + (1u << (code - 0xd4))};

  const auto [type, width] = code < 0xc7   ? std::pair(Type::bytes, 1u << (code - 0xc4))
                             : code < 0xca ? std::pair(Type::ext, 1u << (code - 0xc7))
                             : code < 0xcc ? std::pair(Type::real, 4u << (code - 0xca))
                             : code < 0xd0 ? std::pair(Type::natural, 1u << (code - 0xcc))
                             : code < 0xd4 ? std::pair(Type::negative, 1u << (code - 0xd0))
                             : code < 0xdc ? std::pair(Type::string, 1u << (code - 0xd9))
                             : code < 0xde ? std::pair(Type::array, 2u << (code - 0xdc))
                                           : std::pair(Type::map, 2u << (code - 0xde));
  if (input.size() <= width) return {};
  Head head{type, 1 + size_t{width}, load_big_endian(input.data() + 1, width)};
  if (type == Type::ext) ++head.value;
  if (type == Type::negative) {
    const int64_t value = load_signed_big_endian(input.data() + 1, width);
    head = {value < 0 ? Type::negative : Type::natural, head.size, static_cast<uint64_t>(value)};
  } else if (type == Type::real && width == 4) {
    store(&head.value, static_cast<double>(load<float>(&head.value)));
  }
  return head;
}

// Appends bytes that order a well-formed object by its value.
void append_key(View object, Bytes& out);

}  // namespace streamsort::msgpack
