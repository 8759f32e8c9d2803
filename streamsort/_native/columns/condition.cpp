#include "columns/condition.h"

namespace streamsort {
namespace {

Value::Kind comparable_kind(const Value& value) {
  return value.is_number() ? Value::Kind::number : value.kind;
}

}  // namespace

Condition::Condition(Column column, Test test, View constant)
    : column_(std::move(column)), test_(test) {
  Bytes text;
  text.append(constant);
  // A period is typed as it is shown, and a time in the usual forms if not in the file's own.
  Column reader = column_;
  if (column_.is_period()) reader.reading = Column::Reading::text;
  if (!read_time(constant, reader.time_format)) reader.time_format.clear();
  if (column_.reading == Column::Reading::any) reader.skips_markers = false;
  if (test_ == Test::contains) reader.missing_words.reset();
  Value value;
  reader.read(Cell::of_field(text.view()), value);
  kind_ = comparable_kind(value);
  time_ = value.time;
  ignores_zones_ = column_.is_implied && !time_.has_zone;
  constant_ = std::make_shared<Bytes>();
  append_comparable(value, *constant_);
}

bool Condition::holds(const Value& value, Bytes& scratch) const {
  if (is_about_missing()) return value.cell.text.empty() == (test_ == Test::equal);
  if (comparable_kind(value) != kind_) return test_ == Test::unequal;
  if (test_ == Test::contains) {
    scratch.clear();
    append_comparable(value, scratch);
    return scratch.view().find(constant_->view()) != View::npos;
  }
  const int sign = compare_with_constant(value, scratch);
  if (sign == 0) return test_ == Test::equal || test_ == Test::at_most || test_ == Test::at_least;
  if (test_ == Test::unequal) return true;
  return sign < 0 ? test_ == Test::less || test_ == Test::at_most
                  : test_ == Test::greater || test_ == Test::at_least;
}

int Condition::compare_with_constant(const Value& value, Bytes& scratch) const {
  if (kind_ != Value::Kind::time) {
    scratch.clear();
    append_comparable(value, scratch);
    return compare(scratch.view(), constant_->view());
  }
  const Time& time = value.time;
  const int64_t seconds = time.seconds_since_1970() + (ignores_zones_ ? time.offset_seconds : 0);
  const int64_t start = time_.seconds_since_1970();
  if (seconds < start) return -1;
  if (time_.span != Time::Span::instant) {
    return seconds < start + time_.seconds_in_span() && !time.is_past_its_year() ? 0 : 1;
  }
  return seconds > start ? 1 : time.nanosecond - time_.nanosecond;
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
