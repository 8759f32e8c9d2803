#include "columns/column.h"

namespace streamsort {
namespace {

// Five bytes hold the seconds of any year from 0 to 9999.
constexpr size_t kSecondsSize = 5;
constexpr int64_t kSecondsBias = int64_t{1} << 39;
constexpr size_t kNanosecondsSize = 4;

size_t size_of_period(Column::Reading period) {
  constexpr View kShapes[] = {"YYYY", "YYYY-MM", "YYYY-MM-DD", "YYYY-MM-DDTHH"};
  return kShapes[static_cast<int>(period) - static_cast<int>(Column::Reading::year)].size();
}

}  // namespace

void Column::read_other(Value& value) const {
  const View text = value.cell.text;
  const bool takes_text = reading == Reading::any || reading == Reading::text;
  const bool may_be_marker = text.empty() || !is_digit(text[0]);
  if ((skips_markers || !takes_text) && may_be_marker && is_missing_marker(text)) {
    value.kind = Value::Kind::missing;
    value.cell = {};
  } else if (takes_text) {
    value.kind = Value::Kind::text;
    if (reading == Reading::text && !has_types) value.cell.type = Cell::Type::string;
  } else if (reading == Reading::number) {
    const auto number = Decimal::parse(trimmed(text));
    const bool is_past_limit = number && !number->is_within_limit();
    throw BadRecord(
        is_past_limit ? "has more than 2000 places before or after the point" : "is not a number",
        BadRecord::Cause::not_a_number, text);
  } else {
    const auto time = time_format.empty() ? read_time(text) : read_time(text, time_format);
    if (!time) throw BadRecord("is not a time", BadRecord::Cause::not_a_time, text);
    if (is_period()) {
      value.kind = Value::Kind::text;
      value.scratch.clear();
      time->append_period(size_of_period(reading), value.scratch);
      value.cell = {value.scratch.view(), Cell::Type::string};
    } else {
      value.kind = Value::Kind::time;
      value.time = *time;
    }
  }
}

void Column::append_other(const Value& value, Bytes& out) const {
  if (value.is_missing()) {
    out.push(kMissing);
    return;
  }
  out.push(kNotANumber);
  const size_t start = out.size();
  if (value.kind == Value::Kind::time) {
    out.push_big_endian(value.time.seconds_since_1970() + kSecondsBias, kSecondsSize);
    out.push_big_endian(value.time.nanosecond, kNanosecondsSize);
  } else if (is_version) {
    Bytes text;
    for (const char c : value.cell.text) text.push(fold_case ? to_upper(c) : c);
    Bytes version;
    kVersion.append(text.view(), 0, version);
    append_terminated(version.view(), out);  // so that its end can be found again
  } else {
    append_terminated(value.cell.text, out);
    std::transform(out.data() + start, out.data() + out.size(), out.data() + start, to_upper);
  }
  if (reverse) out.invert_from(start);
}

Cell Column::take_identity(View& key, Bytes& scratch) const {
  if (take(key, static_cast<char>(kMissing))) return {};
  scratch.clear();
  if (!take(key, static_cast<char>(kNotANumber))) {
    take_number(key, reverse, scratch);
  } else if (reading == Reading::time) {
    key.remove_prefix(kSecondsSize + kNanosecondsSize);
  } else {
    take_terminated(key, reverse, scratch);
  }
  if (merges_spellings()) return {};
  if (is_version) {
    scratch.clear();
    take_terminated(key, reverse, scratch);
  }
  Cell::Type type = reading <= Reading::number ? Cell::Type::field : Cell::Type::string;
  if (has_types) {
    type = static_cast<Cell::Type>(key[0] ^ (reverse ? 0xff : 0));
    key.remove_prefix(1);
  }
  return {scratch.view(), type};
}

}  // namespace streamsort
