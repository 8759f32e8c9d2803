#include "formats/format.h"

namespace streamsort {

Measure Format::measure(View chunk) const {
  Measure found;
  found.size = for_each(chunk, [&](const Record& record) {
    check_record_size(record.whole.size());
    ++found.records;
    return true;
  });
  return found;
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

void check_record_size(uint64_t size) {
  if (size > kMaxRecord) {
    throw BadRecord("the record needs " + std::to_string(size) + " bytes; the limit is 1 GiB");
  }
}

}  // namespace streamsort
