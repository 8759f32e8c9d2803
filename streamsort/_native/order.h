// The one description of an order, which both GNU's options and Hadoop's properties compile to.
#pragma once

#include <vector>

#include "format.h"

namespace streamsort {

enum class Collation {
  bytes,
  gnu_numeric,
  general_numeric,
  human_numeric,
  month,
  version,
  random,
  hadoop_numeric,
  int32,
  msgpack,
};

// The bytes that take part in a comparison.
enum class Keep { all, dictionary, printable };

// One end of a key field. As on the command line, both numbers count from 1.
struct Position {
  size_t field = 0;  // 0: the start or the end of the key
  size_t byte = 0;   // 0: the start or the end of the field
  bool skip_blanks = false;
};

struct KeyField {
  Position start, end;
  Collation collation = Collation::bytes;
  bool reverse = false;
  bool fold_case = false;
  Keep keep = Keep::all;
};

// What settles records whose key fields tie. After it comes arrival order.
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

  // Empty if the field starts past the key's end.
  std::optional<View> slice(const KeyField& field, View key) const;
  // Keys and records given to these must be padded. Appends the first `count` key fields.
  void append_fields(View key, size_t count, Bytes& out, Bytes& scratch) const;
  // Appends the last resort, or returns how many bytes at the start of `data` can serve as it.
  size_t append_last_resort(const Record& record, View data, Bytes& out) const;
};

}  // namespace streamsort
