// An operation: a built-in combiner, such as sum or mean.
//
// An operation keeps one tally for each of its accumulators. It says how a record becomes those
// tallies, and how the tallies of a whole key become the result. In between, the accumulators
// merge them wherever records of one key meet: in the map buffer, before a spill and in merges.
//
// To add one, define it in a file in operations/ and name it in operations/list.def.
#pragma once

#include <initializer_list>
#include <span>

#include "combine/accumulator.h"
#include "formats/format.h"

namespace streamsort {

// Where an operation writes. Each value becomes a record with the key that was combined.
class Results {
 public:
  virtual const Format& format() const = 0;
  virtual void add_number(const Tally& number) = 0;
  virtual void add_string(View text) = 0;

 protected:
  ~Results() = default;
};

// Whether the results for parts of the input can go through the operation again.
enum class Recombine {
  as_is,         // as sums can
  partial_form,  // only as the strings that `write_partial` writes and `read` accepts
  never,         // as with counts, which a second run would count
};

// Sets every tally to the number in the record's value.
inline bool read_value(const Format& format, const Record& record, std::span<Tally> tallies) {
  if (!format.read_number(record, tallies[0])) return false;
  for (Tally& other : tallies.subspan(1)) other = tallies[0];
  return true;
}

inline void write_first(std::span<const Tally> totals, Results& results) {
  results.add_number(totals[0]);
}

struct Operation {
  const char* name;
  const char* summary;
  std::initializer_list<const Accumulator*> accumulators;
  Recombine recombine = Recombine::never;
  // For `never`: the end of the error message, with any advice.
  const char* why_not = "a second run would give a wrong result";
  bool needs_numbers = true;  // false if `read` takes any value

  // Sets the tallies for one record. False to skip the record.
  bool (*read)(const Format& format, const Record& record, std::span<Tally> tallies) = read_value;
  void (*write)(std::span<const Tally> totals, Results& results) = write_first;
  // For --partial, if `write` would lose something that a second run needs.
  void (*write_partial)(std::span<const Tally> totals, Results& results) = nullptr;
};

#define OPERATION(name) extern const Operation name;
#include "combine/operations/list.def"
#undef OPERATION

inline constexpr const Operation* kOperations[] = {
#define OPERATION(name) &name,
#include "combine/operations/list.def"
#undef OPERATION
};

}  // namespace streamsort
