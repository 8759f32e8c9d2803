#include "formats/csv.h"

#include <array>

#include "formats/quoting.h"
#include "formats/text.h"

namespace streamsort {
namespace {

constexpr size_t kNowhere = View::npos;
// Without a limit, a quote that is never closed would take in the rest of the file.
constexpr size_t kLongestWithLineEnds = 8 << 20;

size_t find_quote(View text, size_t from) {
  const char* found = find_byte(text.data() + from, end_of(text), kQuote);
  return found == end_of(text) ? kNowhere : found - text.data();
}

// Where the field that opens at `opening` ends, past its closing quote.
size_t find_quoted_end(View text, size_t opening) {
  size_t quote = find_quote(text, opening + 1);
  while (quote != kNowhere && quote + 1 < text.size() && text[quote + 1] == kQuote) {
    quote = find_quote(text, quote + 2);
  }
  return quote == kNowhere ? kNowhere : quote + 1;
}

class Csv final : public Format {
 public:
  Csv(View delimiters, char terminator, std::string separator, size_t key_fields)
      : delimiters_(delimiters),
        terminator_(terminator),
        allows_crlf_(terminator == '\n'),
        separator_(std::move(separator)),
        key_fields_(key_fields),
        lines_(text_format(terminator, allows_crlf_ ? LineEnds::crlf : LineEnds::exact, separator_,
                           key_fields)) {
    for (const uint8_t byte : delimiters) is_delimiter_[byte] = true;
    cuts_inside_fields_ = !separator_.empty() && separator_ != "\t" && !is_delimiter(separator_[0]);
  }

  bool read(View input, Record& record) const override {
    if (!lines_->read(input, record)) return false;
    record.has_quotes = find_opening(record.line, 0) != kNowhere;
    if (!record.has_quotes) return true;

    const size_t row_end = find_row_end(input, record.whole.size() - 1);
    if (row_end == kNowhere) return false;
    record.whole = input.substr(0, row_end + 1);
    record.line = input.substr(0, row_end);
    while (allows_crlf_ && record.line.ends_with('\r')) record.line.remove_suffix(1);
    const size_t key_end = find_separator(record.line, key_fields_);
    if (cuts_inside_fields_) require_no_separator_in_quotes(record.line.substr(0, key_end));
    record.key = record.line.substr(0, key_end);
    record.has_value = key_end < record.line.size();
    record.value = record.line.substr(record.has_value ? key_end + separator_.size() : key_end);
    return true;
  }

  Record write(View key, View value, Bytes& out) const override {
    const size_t start = out.size();
    lines_->write(key, value, out);
    return written_record(out, start);
  }

  Measure measure(View chunk) const override {
    if (find_quote(chunk, 0) == kNowhere) return lines_->measure(chunk);
    if (const auto found = measure_by_windows(chunk)) return *found;
    Measure found = Format::measure(chunk);
    found.lines = lines_->measure(chunk.substr(0, found.size)).lines;
    return found;
  }

  Key unquote(PaddedView written, Bytes& scratch) const override {
    scratch.clear();
    bool is_ambiguous = false;
    for_each_part(written, [&](View part, bool is_quoted) {
      scratch.append(part);
      is_ambiguous = is_ambiguous || (is_quoted && needs_quotes(part));
    });
    if (!is_ambiguous) return Key::as_written(scratch.view());

    // The identity is the text and then the outline. No other kind of key holds a line end.
    const size_t size = scratch.size();
    scratch.push(0);
    scratch.push(terminator_);
    for_each_part(written, [&](View part, bool is_quoted) {
      for (const char c : part) scratch.push(is_quoted && is_delimiter(c) ? kQuote : c);
    });
    const PaddedView both = scratch.view();
    return {.text = both.first(size), .outline = both.after(both.size() - size), .identity = both};
  }

  PaddedView leading_fields(PaddedView key, size_t count, Bytes&) const override {
    return key.first(find_separator(key, count));
  }

  bool is_empty(const Record& record) const override {
    if (!record.line.empty() && record.line[0] != kQuote && !is_delimiter(record.line[0]))
      return false;
    bool is_empty = true;
    for_each_part(record.line, [&](View part, bool is_quoted) {
      for (const char c : part) is_empty = is_empty && !is_quoted && is_delimiter(c);
    });
    return is_empty;
  }

  bool read_number(const Record& record, Tally& number) const override {
    const View value = record.value;
    if (!value.starts_with(kQuote) || find_quoted_end(value, 0) != value.size()) {
      return lines_->read_number(record, number);
    }
    number.parse(value.substr(1, value.size() - 2));
    return true;
  }

  void write_number(const Tally& number, Bytes& out) const override { number.append_plain(out); }
  std::optional<View> read_string(View value) const override { return value; }
  void write_string(View text, Bytes& out) const override { out.append(text); }

 private:
  bool is_delimiter(uint8_t byte) const { return is_delimiter_[byte]; }

  // A shortcut, which leaves any chunk that could hold an error to the plain path.
  std::optional<Measure> measure_by_windows(View chunk) const {
    if (cuts_inside_fields_ || chunk.size() > kLongestWithLineEnds) return {};
    Measure found;
    size_t lines = 0;
    Quoting quoting;
    for (size_t at = 0; at < chunk.size(); at += Window::kSize) {
      const Window window(chunk.substr(at));
      const uint64_t line_ends = window.find(terminator_);
      uint64_t boundaries = line_ends;
      for (const char delimiter : delimiters_) boundaries |= window.find(delimiter);
      quoting.advance(window.find(kQuote), boundaries);
      for (uint64_t odd = quoting.after_quoted_field(); odd != 0; odd = without_first_bit(odd)) {
        if (!is_line_end_or_cut_short(chunk.substr(at + first_bit(odd)))) return {};
      }
      if (const uint64_t row_ends = line_ends & quoting.outside()) {
        const size_t last = last_bit(row_ends);
        found.size = at + last + 1;
        found.records += count_bits(row_ends);
        found.lines = lines + count_bits(line_ends << (Window::kSize - 1 - last));
      }
      lines += count_bits(line_ends);
    }
    return found;
  }

  // Python's csv module ends lines in CR CR LF on Windows, unless it is told not to.
  bool is_line_end_or_cut_short(View text) const {
    if (allows_crlf_) take_while(text, [](char c) { return c == '\r'; });
    return text.empty() || text[0] == terminator_;
  }

  bool needs_quotes(View text) const {
    return std::ranges::any_of(text, [&](char c) { return is_delimiter(c) || c == terminator_; });
  }

  // The first quote that starts a field, looking from a place that is outside quotes.
  size_t find_opening(View text, size_t from) const {
    size_t quote = find_quote(text, from);
    while (quote != kNowhere && quote > 0 && !is_delimiter(text[quote - 1])) {
      quote = find_quote(text, quote + 1);
    }
    return quote;
  }

  // The first line end that is outside quotes, given the first of all.
  size_t find_row_end(View input, size_t line_end) const {
    size_t at = 0;
    while ((at = find_opening(input.substr(0, line_end), at)) != kNowhere) {
      const size_t field_end = find_quoted_end(input, at);
      if (field_end > line_end) {
        if (std::min(field_end, input.size()) - at > kLongestWithLineEnds) {
          throw BadRecord("a quote is not closed within 8 MiB", BadRecord::Cause::bad_quoting);
        }
        line_end = input.find(terminator_, field_end);
        if (line_end == kNowhere) return kNowhere;
      }
      require_delimiter(input.substr(field_end, line_end - field_end));
      at = field_end;
    }
    return line_end;
  }

  void require_delimiter(View rest_of_line) const {
    if (is_line_end_or_cut_short(rest_of_line) || is_delimiter(rest_of_line[0])) return;
    // A total follows its key in this way, whatever the key ends in.
    if (!separator_.empty() && rest_of_line.starts_with(separator_)) return;
    throw BadRecord("a quote is not closed, or text follows its closing quote",
                    BadRecord::Cause::bad_quoting, rest_of_line);
  }

  void require_no_separator_in_quotes(View key) const {
    for_each_part(key, [&](View part, bool is_quoted) {
      if (is_quoted && part.find(separator_) != kNowhere) {
        throw BadRecord("the key would end inside a quoted field", BadRecord::Cause::bad_quoting);
      }
    });
  }

  // The nth separator that is outside quotes, or else the end.
  size_t find_separator(View line, size_t n) const {
    if (separator_.empty()) return line.size();
    for (size_t start = 0; start < line.size();) {
      const size_t opening = find_opening(line, start);
      const View before_quote = line.substr(0, opening);
      for (size_t at = start; (at = before_quote.find(separator_, at)) != kNowhere;) {
        if (--n == 0) return at;
        at += separator_.size();
      }
      start = opening == kNowhere ? kNowhere : find_quoted_end(line, opening);
    }
    return line.size();
  }

  // Visits the parts that make up the unquoted text, saying of each whether it was in quotes.
  template <class Visit>
  void for_each_part(View written, Visit visit) const {
    size_t at = 0;
    for (size_t opening; (opening = find_opening(written, at)) != kNowhere;) {
      visit(written.substr(at, opening - at), false);
      at = std::min(find_quoted_end(written, opening), written.size());
      View inside = written.substr(opening + 1, at - opening - 1);
      if (inside.ends_with(kQuote)) inside.remove_suffix(1);
      for (size_t quote; (quote = find_quote(inside, 0)) != kNowhere;) {
        visit(inside.substr(0, quote + 1), true);
        inside.remove_prefix(std::min(quote + 2, inside.size()));
      }
      visit(inside, true);
    }
    visit(written.substr(at), false);
  }

  std::string delimiters_;
  char terminator_;
  bool allows_crlf_;
  std::string separator_;
  size_t key_fields_;
  std::shared_ptr<Format> lines_;
  std::array<bool, 256> is_delimiter_ = {};
  bool cuts_inside_fields_;  // the user chose a separator that is not the file's own
};

}  // namespace

std::shared_ptr<Format> csv_format(std::string delimiters, char terminator, std::string separator,
                                   size_t key_fields) {
  return std::make_shared<Csv>(delimiters, terminator, std::move(separator), key_fields);
}

}  // namespace streamsort
