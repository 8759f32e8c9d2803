// The order of MessagePack values, as bytes.
#include <cmath>
#include <vector>

#include "collation.h"
#include "msgpack.h"

namespace streamsort::msgpack {
namespace {

enum Rank : uint8_t {
  kEnd,
  kNil,
  kFalse,
  kTrue,
  kNegative,
  kZero,
  kPositive,
  kNan,
  kString,
  kBytes,
  kArray,
  kMap,
  kExt
};

// The number is `fraction` (top bit set) times two to the power `exponent` - 64. That form holds
// every integer and every double exactly.
void append_number(bool negative, int exponent, uint64_t fraction, bool floating, Bytes& out) {
  out.push(fraction == 0 ? kZero : negative ? kNegative : kPositive);
  if (fraction != 0) {
    const size_t start = out.size();
    out.push_big_endian(exponent + 2048, 2);
    // Seven bits a byte, and a low bit that says more follow: small integers stay short.
    for (fraction <<= 1; fraction << 7; fraction <<= 7) out.push(fraction >> 56 | 1);
    out.push(fraction >> 56);
    if (negative) out.invert_from(start);
  }
  out.push(floating);
}

void append_integer(bool negative, uint64_t size, Bytes& out) {
  const int zeros = size ? __builtin_clzll(size) : 0;
  append_number(negative, 64 - zeros, size << zeros, false, out);
}

void append_real(double value, Bytes& out) {
  if (std::isnan(value)) return out.push(kNan);
  int exponent = 2000;
  const double fraction = std::isinf(value) ? 0.5 : std::frexp(std::fabs(value), &exponent);
  append_number(value < 0, exponent, static_cast<uint64_t>(std::ldexp(fraction, 64)), true, out);
}

void append_object(View& input, Bytes& out);

void append_members(View& input, uint64_t count, Bytes& out) {
  const size_t start = out.size();
  std::vector<std::pair<size_t, size_t>> members;
  while (count--) {
    const size_t member = out.size();
    append_object(input, out), append_object(input, out);
    members.emplace_back(member - start, out.size() - member);
  }
  const std::string unsorted(out.view().substr(start));
  const auto text = [&](auto member) { return View(unsorted).substr(member.first, member.second); };
  std::sort(members.begin(), members.end(), [&](auto a, auto b) { return text(a) < text(b); });
  out.truncate(start);
  for (const auto& member : members) out.append(text(member));
}

void append_object(View& input, Bytes& out) {
  const Head head = *read_head(input);
  const View payload = input.substr(head.size, head.has_payload() ? head.value : 0);
  input.remove_prefix(head.size + payload.size());
  switch (head.type) {
    case Type::nil:
      return out.push(kNil);
    case Type::boolean:
      return out.push(head.value ? kTrue : kFalse);
    case Type::natural:
      return append_integer(false, head.value, out);
    case Type::negative:
      return append_integer(true, 0 - head.value, out);
    case Type::real:
      return append_real(head.real(), out);
    case Type::string:
    case Type::bytes:
      out.push(head.type == Type::string ? kString : kBytes);
      return append_terminated(payload, out);
    case Type::array:
      out.push(kArray);
      for (uint64_t i = 0; i < head.value; ++i) append_object(input, out);
      return out.push(kEnd);
    case Type::map:
      out.push(kMap);
      append_members(input, head.value, out);
      return out.push(kEnd);
    case Type::ext:
      out.push(kExt), out.push(payload[0] ^ 0x80);
      return append_terminated(payload.substr(1), out);
  }
}

}  // namespace

void append_key(View object, Bytes& out) { append_object(object, out); }

}  // namespace streamsort::msgpack
