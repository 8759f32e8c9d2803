#include "format.h"

#include <cmath>

namespace streamsort {

Extent Format::measure(View chunk) const {
  Extent extent;
  extent.size = for_each(chunk, [&](const Record& record) {
    check_claimed_size(record.whole.size());
    return ++extent.records;
  });
  return extent;
}

bool Format::read_number(const Record&, Tally&) const {
  throw std::logic_error("the format has no numbers");
}

void Format::write_number(const Tally&, Bytes&) const {
  throw std::logic_error("the format has no numbers");
}

void Format::write_string(View, Bytes&) const {
  throw std::logic_error("the format has no strings");
}

Bytes convert(View chunk, const Format& from, const Format& to) {
  Bytes out(chunk.size());
  from.for_all(chunk, [&](const Record& record) { to.write(record.key, record.value, out); });
  return out;
}

Record written_record(const Format& format, const Bytes& out, size_t start) {
  Record record;
  const View written = out.view().substr(start);
  if (!format.read(written, record) || record.whole.size() != written.size()) {
    throw BadRecord("the key and value do not make one record");
  }
  return record;
}

void check_claimed_size(uint64_t size) {
  if (size > kMaxRecord) {
    throw BadRecord("the record needs " + std::to_string(size) + " bytes; the limit is 1 GiB");
  }
}

void check_nesting(int depth) {
  if (depth >= kMaxNesting) throw BadRecord("the record nests deeper than the limit of 256 levels");
}

void refuse_result(const Tally& number, const char* format) {
  std::string shown = number.value().plain();
  if (shown.size() > 40) shown.replace(40, std::string::npos, "...");
  throw BadRecord("is " + shown + ", which " + format + " cannot hold", BadRecord::Cause::result);
}

void write_double(uint8_t code, const Tally& number, const char* format, Bytes& out) {
  const double value = number.value().to_double();
  if (!std::isfinite(value)) refuse_result(number, format);
  out.push(code), out.push_big_endian(load<uint64_t>(&value), 8);
}

}  // namespace streamsort
