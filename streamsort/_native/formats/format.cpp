#include "formats/format.h"

namespace streamsort {

Measure Format::measure(View chunk) const {
  Measure found;
  found.size = for_each(chunk, [&](const Record& record) {
    check_record_size(record.whole.size());
    ++found.records;
    return true;
  });
  found.lines = found.records;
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

Record Format::written_record(const Bytes& out, size_t start) const {
  Record record;
  const View written = out.view().after(start);
  if (!read(written, record) || record.whole.size() != written.size()) {
    throw BadRecord("the key and value do not make one record");
  }
  return record;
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
