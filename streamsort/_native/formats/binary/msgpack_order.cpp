#include "formats/binary/msgpack_order.h"

#include <cmath>
#include <vector>

#include "formats/binary/msgpack_head.h"
#include "keys/collation.h"

namespace streamsort::msgpack {
namespace {

// The first byte of an encoding, in sorting order. `end` closes an array or a map.
enum class Tag : uint8_t {
  end,
  nil,
  is_false,
  is_true,
  negative,
  zero,
  positive,
  nan,
  string,
  bytes,
  array,
  map,
  ext,
};

// An integer comes before an equal float.
enum class Kind : uint8_t { integer, real };

constexpr int kExponentBias = 2048;
constexpr int kInfiniteExponent = 2000;
constexpr uint8_t kSignBit = 0x80;

void push(Tag tag, Bytes& out) { out.push(static_cast<uint8_t>(tag)); }

// The number is `fraction` (top bit set) times two to the power `exponent` - 64. That form holds
// every integer and every double exactly.
void append_number(bool negative, int exponent, uint64_t fraction, Kind kind, Bytes& out) {
  if (fraction == 0) {
    push(Tag::zero, out);
  } else {
    push(negative ? Tag::negative : Tag::positive, out);
    const size_t start = out.size();
    out.push_big_endian(exponent + kExponentBias, 2);
    // Seven bits a byte, and a low bit that says more follow: small integers stay short.
    for (fraction <<= 1; fraction << 7 != 0; fraction <<= 7) out.push(fraction >> 56 | 1);
    out.push(fraction >> 56);
    if (negative) out.invert_from(start);
  }
  out.push(static_cast<uint8_t>(kind));
}

void append_integer(bool negative, uint64_t absolute, Bytes& out) {
  const int zeros = absolute == 0 ? 0 : std::countl_zero(absolute);
  append_number(negative, 64 - zeros, absolute << zeros, Kind::integer, out);
}

void append_real(double value, Bytes& out) {
  if (std::isnan(value)) {
    push(Tag::nan, out);
    return;
  }
  int exponent = kInfiniteExponent;
  const double fraction = std::isinf(value) ? 0.5 : std::frexp(std::fabs(value), &exponent);
  const auto bits = static_cast<uint64_t>(std::ldexp(fraction, 64));
  append_number(value < 0, exponent, bits, Kind::real, out);
}

void take_object(PaddedView& input, Bytes& out);

// The members of a map are sorted, so that the order in which they were written has no say.
void take_members(PaddedView& input, uint64_t count, Bytes& out) {
  const size_t start = out.size();
  std::vector<size_t> sizes;
  for (uint64_t i = 0; i < count; ++i) {
    const size_t member_start = out.size();
    take_object(input, out);  // the key
    take_object(input, out);  // the value
    sizes.push_back(out.size() - member_start);
  }
  const std::string unsorted(out.view().after(start));
  std::vector<View> members;
  members.reserve(count);
  const char* at = unsorted.data();
  for (const size_t size : sizes) {
    members.emplace_back(at, size);
    at += size;
  }
  std::sort(members.begin(), members.end());
  out.truncate(start);
  for (const View member : members) out.append(member);
}

// Removes an object from the front of `input`, and appends its encoding.
void take_object(PaddedView& input, Bytes& out) {
  const Head head = *read_head(input);
  const PaddedView payload = input.after(head.size).first(head.has_payload() ? head.value : 0);
  input.remove_prefix(head.size + payload.size());
  switch (head.type) {
    case Type::nil:
      push(Tag::nil, out);
      break;
    case Type::boolean:
      push(head.value != 0 ? Tag::is_true : Tag::is_false, out);
      break;
    case Type::natural:
      append_integer(false, head.value, out);
      break;
    case Type::negative:
      append_integer(true, 0 - head.value, out);
      break;
    case Type::real:
      append_real(head.real(), out);
      break;
    case Type::string:
    case Type::bytes:
      push(head.type == Type::string ? Tag::string : Tag::bytes, out);
      append_terminated(payload, out);
      break;
    case Type::array:
      push(Tag::array, out);
      for (uint64_t i = 0; i < head.value; ++i) take_object(input, out);
      push(Tag::end, out);
      break;
    case Type::map:
      push(Tag::map, out);
      take_members(input, head.value, out);
      push(Tag::end, out);
      break;
    case Type::ext:
      push(Tag::ext, out);
      out.push(payload[0] ^ kSignBit);
      append_terminated(payload.after(1), out);
      break;
  }
}

}  // namespace

void append_key(PaddedView object, Bytes& out) { take_object(object, out); }

}  // namespace streamsort::msgpack
