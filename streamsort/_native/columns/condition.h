// A condition of --where: a column's value, compared with a constant. Only values of one kind
// compare, so a number is neither less nor greater than text.
#pragma once

#include <memory>

#include "columns/column.h"

namespace streamsort {

class Condition {
 public:
  enum class Test { equal, unequal, less, at_most, greater, at_least, contains };

  // An empty constant stands for what is missing. Throws BadRecord if the column cannot read it.
  Condition(Column column, Test test, View constant);

  bool is_about_missing() const { return kind_ == Value::Kind::missing; }
  // Whether it holds for the values that do not match.
  bool is_negated() const { return test_ == Test::unequal; }
  bool holds(const Value& value, Bytes& scratch) const;

 private:
  // Negative, zero or positive. A time within the constant's day or month gives zero.
  int compare_with_constant(const Value& value, Bytes& scratch) const;
  void append_comparable(const Value& value, Bytes& out) const;

  Column column_;
  Test test_;
  Value::Kind kind_;
  std::shared_ptr<Bytes> constant_;  // as `append_comparable` gives it
  Time time_;
  bool ignores_zones_;  // times compare as they are written
};

}  // namespace streamsort
