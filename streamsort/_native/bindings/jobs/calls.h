// Calling a job's method on each pair, or on each key with its values.
#pragma once

#include <array>

#include "bindings/jobs/iterator.h"

namespace streamsort {

// for pair in pairs: yield from method(*pair) or ()
class Calls : public Iterator {
 public:
  Calls(nb::object method, nb::handle pairs)
      : method_(std::move(method)), pairs_(iterator_of(pairs)) {}

  nb::object next() {
    for (;;) {
      if (results_) {
        if (nb::object result = next_of(results_)) return result;
        results_.reset();
      }
      pair_.reset();
      pair_ = as_pair(next_of(pairs_));
      if (!pair_) return {};
      const nb::object results = checked(PyObject_Call(method_.ptr(), pair_.ptr(), nullptr));
      const int has_results = PyObject_IsTrue(results.ptr());
      if (has_results < 0) throw nb::python_error();
      if (has_results) results_ = iterator_of(results);
    }
  }
  std::array<nb::handle, 4> held() const { return {method_, pairs_, pair_, results_}; }

  // What the method is working on, if anything.
  nb::object pair() const { return pair_ ? pair_ : nb::none(); }

 private:
  nb::object method_, pairs_, pair_, results_;
};

// As itertools.groupby by the key, but keys that are equal must also be `alike` to be joined.
// Each item is a key, and what `wrap` makes of its Values.
class Groups : public Iterator {
 public:
  Groups(nb::handle pairs, nb::object alike, nb::object wrap)
      : pairs_(iterator_of(pairs)), alike_(std::move(alike)), wrap_(std::move(wrap)) {}

  nb::object next();
  std::array<nb::handle, 5> held() const { return {pairs_, alike_, wrap_, key_, waiting_}; }

  // No object once the group has ended, or a later one has begun.
  nb::object next_value(size_t group) {
    if (group != group_ || !look_ahead() || waiting_is_new_) return {};
    const nb::object pair = std::move(waiting_);
    return nb::borrow(value_of(pair));
  }

 private:
  bool look_ahead() {
    if (waiting_) return true;
    nb::object pair = as_pair(next_of(pairs_));
    if (!pair) return false;
    waiting_is_new_ = !key_ || !has_same_key(pair);
    waiting_ = std::move(pair);
    return true;
  }

  bool has_same_key(nb::handle pair) const {
    if (key_.is(key_of(pair))) return true;
    const nb::object key = key_;
    return (key.equal(key_of(pair)) && nb::bool_(alike_(key, key_of(pair))));
  }

  nb::object pairs_, alike_, wrap_;
  nb::object key_;
  size_t group_ = 0;
  nb::object waiting_;  // a pair that has been read and not yet given
  bool waiting_is_new_ = false;
};

class Values : public Iterator {
 public:
  Values(Groups& groups, size_t group) : groups_(groups), owner_(nb::find(groups)), group_(group) {}

  nb::object next() { return groups_.next_value(group_); }
  std::array<nb::handle, 1> held() const { return {owner_}; }

 private:
  Groups& groups_;
  nb::object owner_;
  size_t group_;
};

inline nb::object Groups::next() {
  while (next_value(group_)) continue;
  if (!waiting_) return {};
  key_ = nb::borrow(key_of(waiting_));
  waiting_is_new_ = false;
  const nb::object values = call(wrap_, nb::cast(Values(*this, ++group_)));
  return pair_of(key_, values);
}

}  // namespace streamsort
