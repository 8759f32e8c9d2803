// Record formats: where a record ends, which bytes are its key, and how it holds a number.
#pragma once

#include <memory>

#include "tally.h"

namespace streamsort {

struct Record {
  View whole;  // as written, with its line end
  View body;   // without the line end
  View key, value;
  bool has_value = true;  // false for a line without enough separators
};

// The complete records at the start of a chunk.
struct Extent {
  size_t size = 0, records = 0;
};

class Format {
 public:
  virtual ~Format() = default;

  // Finds the record that starts `input`; false if it is not all there. Throws BadRecord.
  virtual bool read(View input, Record& record) const = 0;
  // Appends a record, and returns it. The views last until `out` grows.
  virtual Record write(View key, View value, Bytes& out) const = 0;
  virtual Extent measure(View chunk) const;

  // The first `count` fields of a key.
  virtual View leading_fields(View key, size_t /*count*/, Bytes& /*scratch*/) const { return key; }

  // Reads the number in a value. False for a blank line, which has none and needs none.
  virtual bool read_number(const Record& record, Tally& number) const;
  virtual void write_number(const Tally& number, Bytes& out) const;
  // Whether a mean is rounded to a double, and not to decimal digits.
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
      for (Record record; read(input.substr(used), record) && visit(record);) {
        used += record.whole.size();
      }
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
};

enum class LineEnds {
  exact,  // the terminator only
  crlf,   // a CR before it belongs to the line end
  any,    // and so does a lone CR, as in Hadoop
};

// With an empty separator the whole line is the key.
std::shared_ptr<Format> text_format(char terminator, LineEnds ends, std::string separator,
                                    size_t key_fields);
std::shared_ptr<Format> msgpack_format();
std::shared_ptr<Format> typedbytes_format();
std::shared_ptr<Format> rawbytes_format();
std::shared_ptr<Format> intwritable_format();

// The same keys and values in another format.
Bytes convert(View chunk, const Format& from, const Format& to);

// For binary formats: the record whose last bytes, from `start` on, were just written.
Record written_record(const Format& format, const Bytes& out, size_t start);
// Refuses a length that a record claims, before anything waits for that many bytes.
void check_claimed_size(uint64_t size);
void check_nesting(int depth);
[[noreturn]] void refuse_result(const Tally& number, const char* format);
// Appends `code` and the nearest double, big-endian. Refuses a number too large for one.
void write_double(uint8_t code, const Tally& number, const char* format, Bytes& out);

}  // namespace streamsort
