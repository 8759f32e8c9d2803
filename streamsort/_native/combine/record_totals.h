// An aggregate as a combiner of key/value records. A record is a row with one column, its value.
// That is a number, unless the aggregate only counts, or else the text of a partial form.
//
//   a frame's data:  the record's key, its totals
#pragma once

#include <memory>

#include "combine/absorber.h"
#include "combine/totals.h"
#include "formats/format.h"

namespace streamsort {

class RecordTotals : public Totals {
 public:
  explicit RecordTotals(const Aggregate& aggregate);

  // Becomes the totals of one record. False if the record is to be skipped.
  bool read(const Format& format, const Record& record) {
    // The commonest case is worth saving a call for.
    if (is_one_value_) return format.read_number(record, tallies[0]);
    return read_any(format, record);
  }

  // The bytes that end a frame. They last as long as these totals and `scratch` are left alone.
  View stored(Bytes& scratch) {
    if (is_one_value_ && !tallies[0].is_wide()) {
      return {reinterpret_cast<const char*>(&tallies[0].narrow()), sizeof(NarrowTally)};
    }
    scratch.clear();
    append_stored(scratch);
    return scratch.view();
  }

  Tally result(const Format& format) const;
  // Such as `sum=3;n=4`.
  std::string partial_form() const;

  const Aggregate& aggregate;

 private:
  bool read_any(const Format& format, const Record& record);
  bool read_partial_form(View text);

  TotalsLayout::Places places_;
  bool is_one_value_;  // the totals of a record are its value, and nothing else
};

std::shared_ptr<Absorber> absorber_of(const Aggregate& aggregate);

}  // namespace streamsort
