// CSV and TSV. A row is searched a window at a time, and its fields are read off the masks.
#include <unordered_set>

#include "base/ascii.h"
#include "formats/quoting.h"
#include "formats/rows/row_reader.h"

namespace streamsort {
namespace {

class DelimitedReader final : public RowReader {
 public:
  explicit DelimitedReader(Delimited layout) : layout_(std::move(layout)) {
    for (const size_t field : layout_.fields) fields_needed_ = std::max(fields_needed_, field + 1);
    std::erase(layout_.header, kQuote);
    for (View rest = layout_.preamble; !rest.empty(); take_while(rest, is_line_end)) {
      preamble_.insert(take_while(rest, [](char c) { return !is_line_end(c); }));
    }
    if (fields_needed_ > layout_.most_fields) throw std::invalid_argument("no such field");
  }

  size_t cell_count() const override { return layout_.fields.size(); }

  Row::Kind read(PaddedView input, Row& row) const override {
    const bool has_quotes = layout_.has_quotes && row.chunk_has_quotes;
    return has_quotes ? read_row<true>(input, row) : read_row<false>(input, row);
  }

 private:
  struct Split {
    PaddedView line;
    size_t fields;
  };

  template <bool kHasQuotes>
  [[gnu::noinline]] Row::Kind read_row(PaddedView input, Row& row) const {
    const auto [line, fields] = split(kHasQuotes, input, fields_needed_, row);
    if (is_empty(line)) return Row::Kind::empty;
    if (is_header(line) || is_in_preamble(line, fields)) return Row::Kind::repeat;
    if (layout_.terminator == '\r' && has_unquoted_line_feed(line)) refuse_mixed_line_ends();
    if (fields < fields_needed_ || fields > layout_.most_fields) [[unlikely]] {
      refuse_unless_padded(line, fields, row);
    }
    for (size_t cell = 0; cell < layout_.fields.size(); ++cell) {
      PaddedView written = field_of(line, layout_.fields[cell], row);
      if (layout_.has_spaces) take(written, ' ');
      row.cells[cell] = Cell::of_field(kHasQuotes ? unquoted(written, row.decoded[cell]) : written);
    }
    return Row::Kind::data;
  }

  // Finds the row's end, counts its fields, and notes where the first `wanted` start and end.
  [[gnu::always_inline]] Split split(bool has_quotes, PaddedView input, size_t wanted,
                                     Row& row) const {
    if (row.field_starts.size() <= wanted) row.field_starts.resize(wanted + 1);
    uint32_t* const starts = row.field_starts.data();
    size_t fields = 1;
    Quoting quoting;
    for (size_t at = 0; at < input.size(); at += Window::kSize) {
      const Window window(input.after(at));
      uint64_t separators = window.find(layout_.separator);
      uint64_t ends = window.find(layout_.terminator);
      if (has_quotes) {
        quoting.advance(window.find(kQuote), separators | ends);
        separators &= quoting.outside();
        ends &= quoting.outside();
      }
      separators &= before_first_bit(ends);
      for (; separators != 0 && fields <= wanted; separators = without_first_bit(separators)) {
        starts[fields++] = static_cast<uint32_t>(at + first_bit(separators) + 1);
      }
      fields += count_bits(separators);
      if (ends != 0) {
        const PaddedView line = cut_line(input, at + first_bit(ends), row);
        if (fields <= wanted) starts[fields] = static_cast<uint32_t>(line.size() + 1);
        return {line, fields};
      }
    }
    throw std::logic_error("a chunk ends in the middle of a row");
  }

  static PaddedView field_of(PaddedView line, size_t field, const Row& row) {
    return line.first(row.field_starts[field + 1] - 1).after(row.field_starts[field]);
  }

  [[gnu::always_inline]] static PaddedView unquoted(PaddedView field, Bytes& scratch) {
    if (field.size() < 2 || field[0] != kQuote || field.back() != kQuote) return field;
    const PaddedView inside = field.first(field.size() - 1).after(1);
    return find_in(inside, 0, kQuote) == inside.size() ? inside : undoubled(inside, scratch);
  }

  static PaddedView undoubled(View text, Bytes& scratch) {
    scratch.clear();
    for (size_t i = 0; i < text.size(); i += text[i] == kQuote ? 2 : 1) scratch.push(text[i]);
    return scratch.view();
  }

  [[gnu::always_inline]] bool is_empty(View line) const {
    if (!line.empty() && line[0] > kQuote && line[0] != layout_.separator) return false;
    do {
      if (layout_.has_quotes) take(line, "\"\"");
      take_while(line, [&](char c) { return c != layout_.separator && is_blank(c); });
    } while (take(line, layout_.separator));
    return line.empty();
  }

  // The copy may have other quotes and padding, and its own byte order mark.
  [[gnu::always_inline]] bool is_header(View line) const {
    View header = layout_.header;
    if (header.empty()) return false;
    take(line, kByteOrderMark);
    for (const char c : line) {
      const bool is_padding = header.empty() && c == layout_.separator;
      if (c != kQuote && !is_padding && !take(header, c)) return false;
    }
    return header.empty();
  }

  [[gnu::always_inline]] bool is_in_preamble(View line, size_t fields) const {
    if (preamble_.empty()) return false;
    take(line, kByteOrderMark);
    const bool may_be = fields != layout_.most_fields || line.starts_with('#') ||
                        line.ends_with(layout_.separator) || line.ends_with(kQuote);
    return may_be && preamble_.contains(line);
  }

  bool has_unquoted_line_feed(View line) const {
    Quoting quoting;
    for (size_t at = 0; at < line.size(); at += Window::kSize) {
      const Window window(line.substr(at));
      quoting.advance(layout_.has_quotes ? window.find(kQuote) : 0, window.find(layout_.separator));
      if ((window.find('\n') & quoting.outside()) != 0) return true;
    }
    return false;
  }

  // Empty fields past the header's last are harmless.
  void refuse_unless_padded(PaddedView line, size_t fields, Row& row) const {
    const auto refuse = [&](const char* problem, size_t wanted) {
      throw BadRecord("the row has " + std::to_string(fields) +
                      (fields == 1 ? " field, " : " fields, ") + problem + std::to_string(wanted));
    };
    if (fields < fields_needed_) refuse("too few to reach column ", fields_needed_);
    split(layout_.has_quotes, row.whole, layout_.most_fields, row);
    if (!is_empty(line.after(row.field_starts[layout_.most_fields]))) {
      refuse("and the header only ", layout_.most_fields);
    }
  }

  Delimited layout_;
  size_t fields_needed_ = 0;
  std::unordered_set<View> preamble_;
};

}  // namespace

std::shared_ptr<RowReader> delimited_reader(Delimited layout) {
  return std::make_shared<DelimitedReader>(std::move(layout));
}

}  // namespace streamsort
