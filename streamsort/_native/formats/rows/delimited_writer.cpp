// Writes CSV and TSV.
#include "base/ascii.h"
#include "formats/rows/row_writer.h"

namespace streamsort {
namespace {

class DelimitedWriter final : public RowWriter {
 public:
  DelimitedWriter(char separator, Quotes quotes, DecimalMark mark, std::vector<Formulas> formulas)
      : separator_(separator), quotes_(quotes), mark_(mark), formulas_(std::move(formulas)) {}

  void write(std::span<const Cell> cells, Bytes& out, Bytes&) const override {
    const size_t start = out.size();
    const Formulas* formulas = formulas_.data();
    for (const Cell& cell : cells) {
      if (mark_ == DecimalMark::comma && has_a_point_of_its_own(cell)) [[unlikely]] {
        append_with_comma(cell.text, out);
      } else {
        append(cell.text, *formulas, out);
      }
      ++formulas;
      out.push(separator_);
    }
    out.truncate(out.size() - 1);
    if (out.size() == start && has_quotes(quotes_)) out.append("\"\"");  // a blank line is no row
    out.push('\n');
  }

 private:
  // A result, or one of JSON's numbers.
  static bool has_a_point_of_its_own(const Cell& cell) {
    return cell.type >= Cell::Type::literal && !cell.text.empty() && is_digit(cell.text.back());
  }

  [[gnu::always_inline]] void append(PaddedView text, Formulas formulas, Bytes& out) const {
    const bool is_formula = formulas != Formulas::keep && !text.empty() && text[0] <= '@' &&
                            !is_digit(text[0]) && spreadsheet_would_run(text, formulas);
    if (!is_formula && !holds_special(text)) [[likely]] {
      copy_padded(out.extend(text.size()), text);
    } else if (quotes_ == Quotes::escaped) {
      append_escaped(text, out);
    } else {
      append_quoted(text, is_formula, out);
    }
  }

  [[gnu::always_inline]] bool holds_special(PaddedView text) const {
    const char mark = has_quotes(quotes_) ? kQuote : quotes_ == Quotes::escaped ? kBackslash : '\n';
    return holds_any(text, separator_, mark, '\n', '\r');
  }

  void append_with_comma(View number, Bytes& out) const {
    Bytes text;
    for (const char c : number) text.push(c == '.' ? ',' : c);
    append(text.view(), Formulas::keep, out);
  }

  void append_quoted(PaddedView text, bool is_formula, Bytes& out) const {
    const bool needs_quotes = holds_special(text);
    if (needs_quotes) out.push(kQuote);
    if (is_formula) out.push('\'');
    for (size_t quote; needs_quotes && (quote = find_in(text, 0, kQuote)) < text.size();) {
      out.append(text.first(quote + 1));
      out.push(kQuote);
      text.remove_prefix(quote + 1);
    }
    copy_padded(out.extend(text.size()), text);
    if (needs_quotes) out.push(kQuote);
  }

  // As PostgreSQL does it.
  void append_escaped(View text, Bytes& out) const {
    for (const char c : text) {
      const size_t control = View("\t\n\r").find(c);
      if (control != View::npos || c == kBackslash || c == separator_) out.push(kBackslash);
      out.push(control == View::npos ? c : "tnr"[control]);
    }
  }

  bool spreadsheet_would_run(View text, Formulas formulas) const {
    const bool guards_all = formulas == Formulas::guard_all;
    if (guards_all && (text.starts_with('\t') || text.starts_with('\r'))) return true;
    take_while(text, is_blank);
    if (text.size() < 2 || View(guards_all ? "=+-@" : "=").find(text[0]) == View::npos)
      return false;
    Bytes scratch;
    Number number;
    return !read_any_number(text, mark_, scratch, number) && sign_of_infinity(text) == 0 &&
           !read_any_number(text, DecimalMark::unstated, scratch, number);
  }

  char separator_;
  Quotes quotes_;
  DecimalMark mark_;
  std::vector<Formulas> formulas_;
};

}  // namespace

std::shared_ptr<RowWriter> delimited_writer(char separator, Quotes quotes, DecimalMark mark,
                                            std::vector<Formulas> formulas) {
  return std::make_shared<DelimitedWriter>(separator, quotes, mark, std::move(formulas));
}

}  // namespace streamsort
