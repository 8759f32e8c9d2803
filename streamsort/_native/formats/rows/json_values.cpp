#include "formats/rows/json_values.h"

namespace streamsort {
namespace {

using Kind = JsonValue::Kind;

bool is_json_number(View text) {
  const View whole = text;
  take(text, '-');
  if (!take(text, '0') && take_while(text, is_digit).empty()) return false;
  if (take(text, '.') && take_while(text, is_digit).empty()) return false;
  const bool has_exponent = take(text, 'e') || take(text, 'E');
  if (has_exponent && !take(text, '+')) take(text, '-');
  if (has_exponent && take_while(text, is_digit).empty()) return false;
  if (!text.empty()) return false;
  // A hash like 12e4567 is no number to a table either.
  return (!has_exponent && whole.size() <= Decimal::kMaxPlaces) ||
         Decimal::parse(whole).value_or(Decimal(1, -2 * Decimal::kMaxPlaces)).is_within_limit();
}

// A field has no type, so it is a number if it is written as JSON would write one. So 007 is text,
// unless it is known to be a number.
JsonValue of_field(const Cell& cell, DecimalMark mark, Bytes& scratch) {
  const JsonValue as_text{Kind::string, cell.text};
  if (mark != DecimalMark::comma && is_json_number(cell.text)) return {Kind::other, cell.text};
  if (mark == DecimalMark::unstated && cell.type == Cell::Type::field) return as_text;
  Bytes digits;
  Number number;
  if (!read_any_number(cell.text, mark, digits, number)) return as_text;
  scratch.clear();
  for (const char c : cell.text) {
    if (c != (mark == DecimalMark::comma ? '.' : ',')) scratch.push(c == ',' ? '.' : c);
  }
  if (!is_json_number(scratch.view())) {
    if (cell.type == Cell::Type::field) return as_text;
    scratch.clear();
    append_plain(number, scratch);
  }
  return {Kind::other, scratch.view()};
}

// Python writes NaN and Infinity, at any depth, and a line end may be among the blanks.
PaddedView made_valid(View rest, Bytes& out) {
  out.clear();
  for (bool is_in_string = false; !rest.empty();) {
    if (!is_in_string && take(rest, "NaN")) {
      out.append("null");
    } else if (const View start = rest;
               !is_in_string && (take(rest, "Infinity") || take(rest, "-Infinity"))) {
      out.push('"');
      out.append(between(start.data(), rest.data()));
      out.push('"');
    } else {
      const View next = rest.substr(0, rest[0] == '\\' ? 2 : 1);
      is_in_string = is_in_string != (next == "\"");
      if (next != "\r" && next != "\n") out.append(next);
      rest.remove_prefix(next.size());
    }
  }
  return out.view();
}

JsonValue of_literal(PaddedView text, Bytes& scratch) {
  if (is_digit(text.back()) || !holds_any(text, 'N', 'I', '\r', '\n')) return {Kind::other, text};
  if (text == "NaN") return {Kind::null};
  if (text.ends_with('y')) return {Kind::string, text};
  return {Kind::other, made_valid(text, scratch)};
}

}  // namespace

JsonValue any_json_value(const Cell& cell, DecimalMark mark, Bytes& scratch) {
  switch (cell.type) {
    case Cell::Type::absent:
    case Cell::Type::missing:
      return {Kind::null};
    case Cell::Type::string:
      return {Kind::string, cell.text};
    case Cell::Type::literal:
      return of_literal(cell.text, scratch);
    case Cell::Type::result:
      return {Kind::other, cell.text};
    default:
      return of_field(cell, mark, scratch);
  }
}

}  // namespace streamsort
