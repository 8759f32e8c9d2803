// Lines, cut into key and value at the nth separator.
#include "format.h"

namespace streamsort {
namespace {

class TextFormat final : public Format {
 public:
  TextFormat(char terminator, LineEnds ends, std::string separator, size_t key_fields)
      : terminator_(terminator),
        ends_(ends),
        separator_(std::move(separator)),
        key_fields_(key_fields) {}

  bool read(View input, Record& record) const override {
    const char *begin = input.data(), *end = end_of(input);
    const char* stop =
        ends_ == LineEnds::any ? find_any_end(begin, end) : find_byte(begin, end, terminator_);
    if (stop == end) return false;
    record.whole = between(begin, stop + 1);
    if (ends_ != LineEnds::exact && stop > begin && stop[-1] == '\r') --stop;
    record.body = between(begin, stop);
    const char* cut = find_separator(begin, stop, end, key_fields_);
    record.key = between(begin, cut);
    record.has_value = cut != stop;
    record.value = between(record.has_value ? cut + separator_.size() : stop, stop);
    return true;
  }

  Record write(View key, View value, Bytes& out) const override {
    if (separator_.empty()) value = {};
    const size_t size = key.size() + separator_.size() + value.size();
    const size_t start = out.size();
    out.append(key), out.append(separator_), out.append(value), out.push(terminator_);
    const View whole = out.view().substr(start), body = whole.substr(0, size);
    return {whole, body, body.substr(0, key.size()), body.substr(size - value.size())};
  }

  Extent measure(View chunk) const override {
    if (ends_ == LineEnds::any) return Format::measure(chunk);
    Extent extent{chunk.rfind(terminator_) + 1, 0};
    // Counting in bytes, a stretch at a time, lets the compiler use vectors.
    for (size_t start = 0; start < extent.size; start += 240) {
      uint8_t count = 0;
      for (const char c : chunk.substr(start, 240)) count += c == terminator_;
      extent.records += count;
    }
    return extent;
  }

  View leading_fields(View key, size_t count, Bytes&) const override {
    return between(key.data(), find_separator(key.data(), end_of(key), end_of(key), count));
  }

  bool read_number(const Record& record, Tally& number) const override {
    const bool suspect = record.value.empty() || is_blank(record.value.back());
    if (suspect && std::all_of(record.body.begin(), record.body.end(), is_blank)) return false;
    if (!record.has_value) throw BadRecord("has no value", BadRecord::Cause::no_value, record.body);
    number.parse(record.value);
    return true;
  }

  void write_number(const Tally& number, Bytes& out) const override { number.append_plain(out); }
  std::optional<View> read_string(View value) const override { return value; }
  void write_string(View text, Bytes& out) const override { out.append(text); }

 private:
  // The last byte of the first line end. A final CR is one, so the input must not stop between
  // a CR and its LF.
  static const char* find_any_end(const char* begin, const char* end) {
    for (const char* at = begin; at < end; at += 128) {
      const char* limit = end - at > 128 ? at + 128 : end;
      const char* found = find_byte(at, find_byte(at, limit, '\n'), '\r');
      if (found == limit) {
        if (limit == end) break;
      } else {
        const bool is_crlf = *found == '\r' && found + 1 < end && found[1] == '\n';
        return is_crlf ? found + 1 : found;
      }
    }
    return end;
  }

  // The nth separator before `stop`, else `stop`. Memory up to `readable` may be scanned.
  const char* find_separator(const char* at, const char* stop, const char* readable,
                             size_t n) const {
    if (separator_.empty()) return stop;
    for (;; at += separator_.size()) {
      if (separator_.size() == 1) {
        const char* limit = readable - stop > 16 ? stop + 16 : readable;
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
  return std::make_shared<TextFormat>(terminator, ends, std::move(separator), key_fields);
}

}  // namespace streamsort
