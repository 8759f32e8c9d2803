#include "formats/text.h"

namespace streamsort {
namespace {

// The last byte of the first CR, LF or CRLF, or `end`.
const char* find_any_line_end(const char* begin, const char* end) {
  // Searching a step at a time keeps the time linear where one of the two bytes never comes.
  constexpr ptrdiff_t kStep = 128;
  for (const char* at = begin; at < end;) {
    const char* limit = at + std::min(kStep, end - at);
    const char* found = find_byte(at, find_byte(at, limit, '\n'), '\r');
    if (found != limit) {
      const bool is_crlf = *found == '\r' && found + 1 < end && found[1] == '\n';
      return is_crlf ? found + 1 : found;
    }
    at = limit;
  }
  return end;
}

// There is one. A forward search is many times quicker, so it goes through a step at a time.
size_t find_last(View text, char byte) {
  constexpr size_t kStep = 1024;
  while (text.size() > kStep && text.find(byte, text.size() - kStep) == View::npos) {
    text.remove_suffix(kStep);
  }
  return text.rfind(byte);
}

size_t count_byte(View text, char byte) {
  // A count that fits one byte lets the compiler use whole vectors.
  constexpr size_t kStep = 15 * kVectorSize;
  size_t total = 0;
  for (size_t start = 0; start < text.size(); start += kStep) {
    uint8_t count = 0;
    for (const char c : text.substr(start, kStep)) count += c == byte ? 1 : 0;
    total += count;
  }
  return total;
}

class Text final : public Format {
 public:
  Text(char terminator, LineEnds ends, std::string separator, size_t key_fields)
      : terminator_(terminator),
        ends_(ends),
        separator_(std::move(separator)),
        key_fields_(key_fields) {}

  bool read(View input, Record& record) const override {
    const char* const begin = input.data();
    const char* const end = end_of(input);
    const char* stop =
        ends_ == LineEnds::any ? find_any_line_end(begin, end) : find_byte(begin, end, terminator_);
    if (stop == end) return false;
    record.whole = between(begin, stop + 1);
    if (ends_ != LineEnds::exact && stop > begin && stop[-1] == '\r') --stop;
    record.line = between(begin, stop);
    const char* key_end = find_separator(begin, stop, end, key_fields_);
    record.key = between(begin, key_end);
    record.has_value = key_end != stop;
    record.value = between(record.has_value ? key_end + separator_.size() : stop, stop);
    return true;
  }

  Record write(View key, View value, Bytes& out) const override {
    if (separator_.empty()) value = {};
    const size_t start = out.size();
    out.append(key);
    out.append(separator_);
    out.append(value);
    out.push(terminator_);
    const View whole = out.view().after(start);
    const View line = whole.substr(0, whole.size() - 1);
    return {whole, line, line.substr(0, key.size()), line.substr(line.size() - value.size())};
  }

  Measure measure(View chunk) const override {
    if (ends_ == LineEnds::any) return Format::measure(chunk);
    const size_t first = chunk.find(terminator_);  // the quickest way through a long line
    if (first == View::npos) return {};
    const size_t last = find_last(chunk.substr(first), terminator_) + first;
    const size_t lines = count_byte(chunk.substr(first, last + 1 - first), terminator_);
    return {last + 1, lines, lines};
  }

  std::optional<PlainLines> plain_lines() const override {
    if (ends_ == LineEnds::any) return {};
    return PlainLines{terminator_, ends_ == LineEnds::crlf, separator_.empty()};
  }

  PaddedView leading_fields(PaddedView key, size_t count, Bytes&) const override {
    return key.first(find_separator(key.data(), end_of(key), end_of(key), count) - key.data());
  }

  bool is_empty(const Record& record) const override {
    View rest = record.line;
    while (!separator_.empty() && rest.starts_with(separator_))
      rest.remove_prefix(separator_.size());
    return rest.empty();
  }

  bool read_number(const Record& record, Tally& number) const override {
    const bool may_be_blank = record.value.empty() || is_blank(record.value.back());
    if (may_be_blank && trimmed(record.line).empty()) return false;
    if (!record.has_value) throw BadRecord("has no value", BadRecord::Cause::no_value, record.line);
    number.parse(record.value);
    return true;
  }

  void write_number(const Tally& number, Bytes& out) const override { number.append_plain(out); }
  std::optional<View> read_string(View value) const override { return value; }
  void write_string(View text, Bytes& out) const override { out.append(text); }

 private:
  // The nth separator before `stop`, else `stop`. Memory up to `readable` may be scanned, which
  // lets a short line be searched as one vector.
  const char* find_separator(const char* at, const char* stop, const char* readable,
                             size_t n) const {
    if (separator_.empty()) return stop;
    for (;; at += separator_.size()) {
      if (separator_.size() == 1) {
        const char* limit = stop + std::min<ptrdiff_t>(readable - stop, kVectorSize);
        at = std::min(stop, find_byte(at, limit, separator_[0]));
      } else {
        at += std::min<size_t>(between(at, stop).find(separator_), stop - at);
      }
      if (at == stop || --n == 0) return at;
    }
  }

  char terminator_;
  LineEnds ends_;
  std::string separator_;
  size_t key_fields_;
};

}  // namespace

std::shared_ptr<Format> text_format(char terminator, LineEnds ends, std::string separator,
                                    size_t key_fields) {
  return std::make_shared<Text>(terminator, ends, std::move(separator), key_fields);
}

}  // namespace streamsort
