// A task's lines as pairs, as `read(line.rstrip(b"\r\n"))` gives them. mrjob/batches.py says what a
// batch is; here one gives a pair for each of its values.
#pragma once

#include <array>

#include "bindings/jobs/iterator.h"

namespace streamsort {

// What is known of a protocol's `read`, which says how much of its work can be done without it.
enum class Decoding {
  kUnknown,
  kRepeatable,  // equal lines give equal pairs
  kJson,
  kBytesValue,
  kTextValue,
};

class Reader : public Iterator {
 public:
  // `loads` decodes one JSON value. `batch_ending` is empty unless batches may come.
  Reader(nb::handle lines, nb::object read, nb::object loads, View batch_ending)
      : lines_(iterator_of(lines)),
        read_(std::move(read)),
        loads_(std::move(loads)),
        batch_ending_(batch_ending) {}

  nb::object next() {
    has_failed_ = true;
    nb::object pair = batch_values_.empty() ? next_line() : next_in_batch();
    has_failed_ = false;
    return pair;
  }
  std::array<nb::handle, 6> held() const { return {lines_, read_, loads_, line_, key_, pair_}; }

  // The latest line, until the lines end, and how many there have been.
  nb::object line() const { return line_ ? line_ : nb::none(); }
  size_t count() const { return count_; }
  bool has_failed() const { return has_failed_; }

  Decoding decoding = Decoding::kUnknown;

 private:
  nb::object next_line();
  nb::object next_in_batch();
  bool repeats_an_integer() const;
  nb::object decode(View line);
  nb::object decode_json(View key, View value);
  nb::object load(View text) const;

  nb::object lines_, read_, loads_;
  std::string batch_ending_;
  nb::object line_;
  size_t count_ = 0;
  bool has_failed_ = false;
  // As in mrjob's protocols, a run of equal keys is decoded once, to one object.
  std::string encoded_key_;
  nb::object key_;
  // These lie in line_. Each value has a tab before it.
  View batch_key_, batch_values_, latest_value_;
  nb::object pair_;  // that of the latest value
};

}  // namespace streamsort
