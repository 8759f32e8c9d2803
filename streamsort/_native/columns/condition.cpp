#include "columns/condition.h"

namespace streamsort {

Condition::Condition(Column column, Test test, View constant)
    : column_(std::move(column)), test_(test) {
  Bytes text;
  text.append(constant);
  // A period is typed as it is shown, and a time in the usual forms if not in the file's own.
  Column reader = column_;
  if (column_.is_period()) reader.reading = Column::Reading::text;
  if (!read_time(constant, reader.time_format)) reader.time_format.clear();
  Value value;
  reader.read(Cell::of_field(text.view()), value);
  kind_ = value.kind;
  Bytes comparable;
  append_comparable(value, comparable);
  constant_ = comparable.view();
}

bool Condition::minds_lookalikes() const {
  const bool is_equality = test_ == Test::equal || test_ == Test::unequal;
  return column_.reading == Column::Reading::any && (kind_ == Value::Kind::number || !is_equality);
}

bool Condition::holds(const Value& value, Bytes& scratch) const {
  if (is_about_missing()) return value.cell.text.empty() == (test_ == Test::equal);
  if (value.kind != kind_) return test_ == Test::unequal;
  scratch.clear();
  append_comparable(value, scratch);
  const View comparable = scratch.view();
  switch (test_) {
    case Test::equal:
      return comparable == constant_;
    case Test::unequal:
      return comparable != constant_;
    case Test::less:
      return comparable < constant_;
    case Test::at_most:
      return comparable <= constant_;
    case Test::greater:
      return comparable > constant_;
    case Test::at_least:
      return comparable >= constant_;
    case Test::contains:
      return comparable.find(constant_) != View::npos;
  }
  return false;
}

void Condition::append_comparable(const Value& value, Bytes& out) const {
  if (test_ == Test::contains) {
    out.append(value.cell.text);
    if (column_.fold_case)
      std::transform(out.data(), out.data() + out.size(), out.data(), to_upper);
  } else {
    column_.append_order(value, out);
  }
}

}  // namespace streamsort
