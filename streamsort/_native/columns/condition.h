// A condition of --where: a column's value, compared with a constant. Only values of one kind
// compare, so a number is neither less nor greater than text.
#pragma once

#include "columns/column.h"

namespace streamsort {

class Condition {
 public:
  enum class Test { equal, unequal, less, at_most, greater, at_least, contains };

  // An empty constant stands for what is missing. Throws BadRecord if the column cannot read it.
  Condition(Column column, Test test, View constant);

  bool is_about_missing() const { return kind_ == Value::Kind::missing; }
  // Whether an amount or a date that is taken for text would give a wrong answer.
  bool minds_lookalikes() const;
  bool holds(const Value& value, Bytes& scratch) const;

 private:
  void append_comparable(const Value& value, Bytes& out) const;

  Column column_;
  Test test_;
  Value::Kind kind_;
  std::string constant_;  // as `append_comparable` gives it
};

}  // namespace streamsort
