#include "formats/binary_format.h"

#include <cmath>

namespace streamsort {

size_t read_length(View input, size_t at, size_t least_size) {
  const int64_t length = load_signed_big_endian(input.data() + at, kLengthSize);
  if (length < 0) throw BadRecord("the record has the negative length " + std::to_string(length));
  check_record_size(at + kLengthSize + length * least_size);
  return length;
}

size_t skip_sized(View input, size_t at) {
  if (at > input.size() || input.size() - at < kLengthSize) return kIncomplete;
  return at + kLengthSize + read_length(input, at, 1);
}

void check_nesting(int depth) {
  constexpr int kMaxNesting = 256;
  if (depth >= kMaxNesting) throw BadRecord("the record nests deeper than the limit of 256 levels");
}

void append_double(const Tally& number, const BinaryFormat& format, Bytes& out) {
  const double value = number.value().to_double();
  if (!std::isfinite(value)) refuse_result(number, format);
  out.push_big_endian(load<uint64_t>(&value), sizeof value);
}

void refuse_result(const Tally& number, const BinaryFormat& format) {
  constexpr size_t kMostShown = 40;
  std::string shown = number.value().plain();
  if (shown.size() > kMostShown) shown.replace(kMostShown, std::string::npos, "...");
  throw BadRecord("is " + shown + ", which " + format.name + " cannot hold",
                  BadRecord::Cause::result);
}

void refuse_non_number(View value, const Format& format) {
  throw BadRecord("is not a number", BadRecord::Cause::not_a_number,
                  format.read_string(value).value_or(value));
}

}  // namespace streamsort
