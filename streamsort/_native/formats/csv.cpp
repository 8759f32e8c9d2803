#include "formats/csv.h"

#include "formats/text.h"
#include "formats/tokenizer.h"

namespace streamsort {
namespace {

class Csv final : public Format {
 public:
  // A total follows its key after the separator, even if the key ends in a quote.
  Csv(const Dialect& dialect, std::string separator, size_t key_fields)
      : tokenizer_(dialect, separator),
        separator_(std::move(separator)),
        key_fields_(key_fields),
        lines_(text_format(dialect.terminator,
                           dialect.terminator == '\n' ? LineEnds::crlf : LineEnds::exact,
                           separator_, key_fields)),
        cuts_inside_fields_(!separator_.empty() && separator_ != "\t" &&
                            !dialect.is_separator(separator_[0])) {}

  bool read(View input, Record& record) const override {
    if (!lines_->read(input, record)) return false;
    record.has_quotes = !is_plain(record.line);
    if (!record.has_quotes) return true;

    record.whole = input.substr(0, tokenizer_.size_of_first(input));
    if (record.whole.empty()) return false;
    record.line = tokenizer_.without_line_end(record.whole);
    const size_t key_end = find_separator(input, record.line.size(), key_fields_);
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
    if (is_plain(chunk)) return lines_->measure(chunk);
    if (cuts_inside_fields_) Format::measure(chunk);  // for the error, if a key ends in quotes
    return tokenizer_.measure(chunk);
  }

  Key unquote(PaddedView written, Bytes& scratch) const override {
    scratch.clear();
    const bool is_ambiguous =
        tokenizer_.for_each_part(written, [&](View part, bool) { scratch.append(part); });
    if (!is_ambiguous) return Key::as_written(scratch.view());

    // The identity is the text and then the outline. No other kind of key holds a line end.
    const size_t size = scratch.size();
    scratch.push(0);
    scratch.push(dialect().terminator);
    tokenizer_.for_each_part(written, [&](View part, bool is_shielded) {
      scratch.append(part);
      if (!is_shielded) return;
      char* const end = scratch.data() + scratch.size();
      for (const char c : dialect().separators) std::replace(end - part.size(), end, c, kQuote);
    });
    const PaddedView both = scratch.view();
    return {.text = both.first(size), .outline = both.after(both.size() - size), .identity = both};
  }

  PaddedView leading_fields(PaddedView key, size_t count, Bytes&) const override {
    return key.first(find_separator(key, key.size(), count));
  }

  bool is_empty(const Record& record) const override {
    const View line = record.line;
    if (!line.empty() && line[0] != kQuote && !dialect().is_separator(line[0])) return false;
    bool is_empty = true;
    tokenizer_.for_each_field(
        line, [&](View field) { is_empty = is_empty && (field.empty() || field == "\"\""); });
    return is_empty;
  }

  bool read_number(const Record& record, Tally& number) const override {
    const View value = trimmed(record.value);
    const bool is_quoted = has_quotes(dialect().quotes) && value.starts_with(kQuote) &&
                           value.find(kQuote, 1) == value.size() - 1;
    if (!is_quoted) return lines_->read_number(record, number);
    number.parse(value.substr(1, value.size() - 2));
    return true;
  }

  void write_number(const Tally& number, Bytes& out) const override { number.append_plain(out); }
  std::optional<View> read_string(View value) const override { return value; }
  void write_string(View text, Bytes& out) const override { out.append(text); }

 private:
  const Dialect& dialect() const { return tokenizer_.dialect(); }

  bool is_plain(View text) const {
    const char mark = dialect().quotes == Quotes::escaped ? kBackslash : kQuote;
    return dialect().quotes == Quotes::none ||
           find_byte(text.data(), end_of(text), mark) == end_of(text);
  }

  // The nth separator that is not shielded, in the first `size` bytes of `text`; or else `size`.
  template <class Text>
  size_t find_separator(Text text, size_t size, size_t n) const {
    if (separator_.empty()) return size;
    const View line = text.View::substr(0, size);
    size_t found = line.find(separator_);
    for (Scanner scan(dialect(), text); found != View::npos && scan.advance();) {
      for (; found < scan.at() + Window::kSize;
           found = line.find(separator_, found + separator_.size())) {
        const bool is_shielded = (scan.shielded() >> (found - scan.at()) & 1) != 0;
        if (is_shielded && cuts_inside_fields_) {
          throw BadRecord("the key would end inside a quoted field", BadRecord::Cause::bad_quoting);
        }
        if (!is_shielded && --n == 0) return found;
      }
    }
    return size;
  }

  Tokenizer tokenizer_;
  std::string separator_;
  size_t key_fields_;
  std::shared_ptr<Format> lines_;
  bool cuts_inside_fields_;  // the user chose a separator that is not the file's own
};

}  // namespace

std::shared_ptr<Format> csv_format(Dialect dialect, std::string separator, size_t key_fields) {
  return std::make_shared<Csv>(dialect, std::move(separator), key_fields);
}

}  // namespace streamsort
