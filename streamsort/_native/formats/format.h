// A record format: where a record ends, which bytes are its key, and how it holds a number.
//
// A format has no state that changes, so threads share it. It reads nothing outside its input,
// and any input either parses, is incomplete, or throws BadRecord.
#pragma once

#include <optional>

#include "base/bad_record.h"
#include "base/tally.h"
#include "keys/key.h"

namespace streamsort {

constexpr size_t kMaxRecord = size_t{1} << 30;

// Every view lies within `whole`.
struct Record {
  View whole;  // as written, with its line end
  View line;   // without the line end
  View key;
  View value;
  bool has_value = true;    // false for a line without enough separators
  bool has_quotes = false;  // the views are as written, so they need `unquote`
};

// The complete records at the start of a chunk.
struct Measure {
  size_t size = 0;
  size_t records = 0;
  size_t lines = 0;  // the same, unless a record can hold line ends
};

// Of a format whose records are lines, each of which ends at the first terminator.
struct PlainLines {
  char terminator;
  bool may_end_in_cr;
  bool key_is_line;
};

class Format {
 public:
  virtual ~Format() = default;

  // Finds the record that starts `input`; false if it is not all there.
  virtual bool read(View input, Record& record) const = 0;
  // Appends a record, and returns it. The views last until `out` grows.
  virtual Record write(View key, View value, Bytes& out) const = 0;
  // A format overrides this if it has a faster way than reading each record.
  virtual Measure measure(View chunk) const;

  virtual std::optional<PlainLines> plain_lines() const { return {}; }

  // Some whole fields of a record that has quotes, as an order is to see them.
  virtual Key unquote(PaddedView written, Bytes& /*scratch*/) const {
    return Key::as_written(written);
  }
  // Whether the record holds nothing but separators.
  virtual bool is_empty(const Record&) const { return false; }
  // The first `count` fields of a key, as a key.
  virtual PaddedView leading_fields(PaddedView key, size_t /*count*/, Bytes& /*scratch*/) const {
    return key;
  }

  // Reads the number in a value. False for a blank line, which has none and needs none.
  virtual bool read_number(const Record& record, Tally& number) const;
  virtual void write_number(const Tally& number, Bytes& out) const;
  // Whether a quotient is rounded to a double, and not to decimal digits.
  virtual bool has_floats() const { return false; }
  // The characters of a value that is a string.
  virtual std::optional<View> read_string(View /*value*/) const { return {}; }
  virtual void write_string(View text, Bytes& out) const;

  // Visits the records that fill `input` for as long as `visit` returns true, and returns the
  // bytes used. Errors get the offset of their record.
  template <class Visit>
  size_t for_each(View input, Visit visit) const {
    size_t used = 0;
    try {
      Record record;
      while (read(input.substr(used), record) && visit(record)) used += record.whole.size();
    } catch (BadRecord& error) {
      error.offset += used;
      throw;
    }
    return used;
  }

  // Visits every record of a chunk that must hold nothing else, so that no tail is dropped.
  template <class Visit>
  void for_all(View chunk, Visit visit) const {
    const size_t used = for_each(chunk, [&](const Record& record) {
      visit(record);
      return true;
    });
    if (used != chunk.size()) throw std::logic_error("a chunk ends in the middle of a record");
  }

 protected:
  // Reads back the record that was just written from `start` on, to be sure that it is one.
  Record written_record(const Bytes& out, size_t start) const;
};

// The same keys and values in another format.
Bytes convert(View chunk, const Format& from, const Format& to);

// Throws BadRecord past kMaxRecord. A format calls it on a length that a record claims, before
// anything waits for that many bytes.
void check_record_size(uint64_t size);

}  // namespace streamsort
