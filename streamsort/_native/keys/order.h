// The one description of an order, which both GNU's options and Hadoop's properties compile to.
// Records compare by each key field in turn, then by the last resort, and then by arrival.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "keys/collation.h"
#include "keys/key.h"

namespace streamsort {

// The bytes that take part in a comparison.
enum class Keep { all, dictionary, printable };

// One end of a key field. As on the command line, both numbers count from 1.
struct Position {
  size_t field = 0;  // 0: the start or the end of the key
  size_t byte = 0;   // 0: the start or the end of the field
  bool skip_blanks = false;
};

struct KeyField {
  Position start = {};
  Position end = {};
  const Collation* collation = &kByteOrder;
  bool reverse = false;
  bool fold_case = false;
  Keep keep = Keep::all;
};

// What settles records whose key fields tie. Only text can have `key_then_line`.
enum class LastResort { none, key, key_then_line };

struct Order {
  std::vector<KeyField> fields;
  std::string separator;  // between key fields; if empty, a field is blanks and then other bytes
  // As in Hadoop, a field that starts past the key's end comes before all others.
  bool missing_first = false;
  LastResort last_resort = LastResort::key;
  bool reverse_last_resort = false;
  uint64_t random_seed = 0;
  size_t tab_fields = 0;  // if the key ends at a tab, how many fields it has

  // The text of a field. Empty if it starts past the key's end.
  std::optional<PaddedView> find(const KeyField& field, PaddedView key) const;
  // Appends the encodings of the first `count` key fields.
  void append_fields(const Key& key, size_t count, Bytes& out, Bytes& scratch) const;
  // Appends the last resort of a record, whose `line` has no line end. `data` will follow `out`
  // in the frame, and the result is how many of its bytes finish the last resort with no copy.
  size_t append_last_resort(PaddedView key, PaddedView line, View data, Bytes& out) const;
  // Appends the first `size` bytes of what those two make of a line, and is quick if it is long.
  void append_start_of_key(PaddedView key, PaddedView line, size_t size, Bytes& out,
                           Bytes& scratch) const;

 private:
  // Only the first `bytes_wanted` bytes of the encoding are exact.
  void append_field(const KeyField& field, const Key& key, size_t bytes_wanted, Bytes& out,
                    Bytes& scratch) const;
};

}  // namespace streamsort
