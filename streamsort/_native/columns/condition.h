// A condition: a column's value, compared with some constants or with another column's value. Only
// values of one kind compare, so a number is neither less nor greater than text.
#pragma once

#include "columns/column.h"

namespace streamsort {

class Condition {
 public:
  enum class Test { equal, less, at_most, greater, at_least, contains, like };

  // Only `equal` takes several constants, and with none it is for another column. An empty one
  // stands for what is missing. Throws BadRecord if the column cannot read one.
  Condition(Column column, Test test, bool is_negated, const std::vector<std::string>& constants);

  bool is_about_missing() const { return takes_missing_; }
  bool is_on_two_columns() const { return is_on_two_columns_; }
  // If so, it holds for the values that do not match.
  bool is_negated() const { return is_negated_; }

  bool matches(const Value& value, Bytes& scratch) const;
  bool matches(const Value& value, const Value& other, Bytes& scratch) const;

 private:
  bool is_on_text() const { return test_ == Test::contains || test_ == Test::like; }
  bool passes(int sign) const;
  // Of two values of one kind, as `append_comparable` gives them.
  bool passes(View value, View constant) const;
  // Negative, zero or positive. A time within the constant's day or month gives zero.
  int compare_times(const Time& time, const Time& constant) const;
  void append_comparable(const Value& value, Bytes& out) const;

  Column column_;
  Test test_;
  bool is_negated_;
  bool is_on_two_columns_;
  bool takes_missing_ = false;
  std::vector<Time> times_;
  std::vector<std::string> comparables_;     // of the other constants, in order
  Value::Kind kind_ = Value::Kind::missing;  // of the last of those
};

}  // namespace streamsort
