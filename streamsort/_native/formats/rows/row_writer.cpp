#include "formats/rows/row_writer.h"

#include "formats/rows/json_strings.h"

namespace streamsort {
namespace {

bool spreadsheet_would_run(View text, DecimalMark mark) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  take_while(text, is_blank);
  if (text.size() < 2 || View("=+-@").find(text[0]) == View::npos) return false;
  Bytes scratch;
  Number number;
  return !read_any_number(text, mark, scratch, number) &&
         !read_any_number(text, DecimalMark::unstated, scratch, number);
}

bool is_json_number(View text) {
  take(text, '-');
  if (!take(text, '0') && take_while(text, is_digit).empty()) return false;
  if (take(text, '.') && take_while(text, is_digit).empty()) return false;
  if (take(text, 'e') || take(text, 'E')) {
    if (!take(text, '+')) take(text, '-');
    if (take_while(text, is_digit).empty()) return false;
  }
  return text.empty();
}

std::optional<std::string> as_json_number(PaddedView field, DecimalMark mark) {
  Bytes scratch;
  Number number;
  if (!read_number(field, mark, scratch, number)) return {};
  std::string text(field);
  std::erase(text, mark == DecimalMark::comma ? '.' : ',');
  std::ranges::replace(text, ',', '.');
  return is_json_number(text) ? std::optional(text) : std::nullopt;
}

// As Miller and PostgreSQL do it.
void append_escaped(View text, View needing_escapes, Bytes& out) {
  for (const char c : text) {
    if (needing_escapes.find(c) == View::npos) {
      out.push(c);
    } else {
      out.push(kBackslash);
      out.push("tnr\\"[View("\t\n\r\\").find(c)]);
    }
  }
}

}  // namespace

void RowWriter::write(std::span<const Cell> cells, Bytes& out) const {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (style == Style::jsonl) {
      out.push(i == 0 ? '{' : ',');
      append_json_string(names[i], out);
      out.push(':');
      append_json(cells[i], out);
    } else {
      if (i > 0) out.push(separator);
      append_delimited(cells[i], out);
    }
  }
  out.append(style == Style::jsonl ? "}\n" : "\n");
}

Bytes RowWriter::header() const {
  Bytes out;
  if (style == Style::jsonl) return out;
  std::vector<Bytes> texts(names.size());
  std::vector<Cell> cells;
  for (size_t i = 0; i < names.size(); ++i) {
    texts[i].append(names[i]);
    cells.push_back(Cell::of_field(texts[i].view()));
  }
  write(cells, out);
  return out;
}

void RowWriter::append_delimited(const Cell& cell, Bytes& out) const {
  View text = cell.text;
  std::string with_comma;
  if (cell.type == Cell::Type::result && decimal_mark == DecimalMark::comma) {
    with_comma = text;
    std::ranges::replace(with_comma, '.', ',');
    text = with_comma;
  }
  if (style == Style::csv) {
    append_csv(text, is_converted && spreadsheet_would_run(text, decimal_mark), out);
  } else if (has_quotes(quotes) || (separator != '\t' && text.find(separator) != View::npos)) {
    append_csv(text, false, out);
  } else if (quotes == Quotes::escaped) {
    append_escaped(text, "\t\n\r\\", out);
  } else if (has_byte_below(cell.text, ' ')) {
    append_escaped(text, is_converted ? "\t\n\r" : "\t\n", out);
  } else {
    out.append(text);
  }
}

void RowWriter::append_csv(View text, bool is_formula, Bytes& out) const {
  const bool needs_quotes = std::ranges::any_of(
      text, [&](char c) { return c == separator || c == '"' || c == '\n' || c == '\r'; });
  if (needs_quotes) out.push('"');
  if (is_formula) out.push('\'');
  if (!needs_quotes) {
    out.append(text);
    return;
  }
  for (const char c : text) {
    if (c == '"') out.push('"');
    out.push(c);
  }
  out.push('"');
}

// A field has no type, so it is a number if it is written as JSON would write one. So 007 is text.
void RowWriter::append_json(const Cell& cell, Bytes& out) const {
  if (cell.is_missing()) {
    out.append("null");
  } else if (cell.type == Cell::Type::literal || cell.type == Cell::Type::result) {
    out.append(cell.text);
  } else if (const auto number = cell.type == Cell::Type::field
                                     ? as_json_number(cell.text, decimal_mark)
                                     : std::nullopt) {
    out.append(*number);
  } else {
    append_json_string(cell.text, out);
  }
}

}  // namespace streamsort
