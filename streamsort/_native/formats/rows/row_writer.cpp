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

// TSV has no quotes, so these are escaped as Miller and PostgreSQL do it.
void append_without_line_ends(View text, Bytes& out) {
  for (const char c : text) {
    if (const size_t found = View("\t\n\r").find(c); found != View::npos) {
      out.push('\\');
      out.push("tnr"[found]);
    } else {
      out.push(c);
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
  } else if (is_converted && has_byte_below(cell.text, ' ')) {
    append_without_line_ends(text, out);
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
  const bool is_field = cell.type == Cell::Type::field;
  const bool has_marks = is_field && cell.text.find_first_of(".,") != View::npos;
  if (cell.is_missing()) {
    out.append("null");
  } else if (has_marks && decimal_mark != DecimalMark::unstated) {
    Bytes scratch;
    Number number;
    if (read_number(cell.text, decimal_mark, scratch, number)) {
      append_plain(number, out);
    } else {
      append_json_string(cell.text, out);
    }
  } else if (is_field ? is_json_number(cell.text) : cell.type != Cell::Type::string) {
    out.append(cell.text);
  } else {
    append_json_string(cell.text, out);
  }
}

}  // namespace streamsort
