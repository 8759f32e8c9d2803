// Web logs in the Common or the Combined Log Format:
//
//   host ident user [time] "method path protocol" status bytes "referrer" "agent"
//
// An entry is good once it reaches `bytes`. Escapes stay as they were written.
#include <array>

#include "base/ascii.h"
#include "formats/rows/row_reader.h"

namespace streamsort {
namespace {

enum Field { kHost, kUser, kTime, kMethod, kPath, kProtocol, kStatus, kBytes, kReferrer, kAgent };
using Entry = std::array<PaddedView, std::size(kLogFields)>;

// Removes the text up to `stop`, and `stop` too, and returns the text. False if there is no `stop`.
[[gnu::always_inline]] inline bool take_until(PaddedView& text, char stop, PaddedView& taken) {
  const size_t size = find_in(text, 0, stop);
  if (size == text.size()) return false;
  taken = text.first(size);
  text.remove_prefix(size + 1);
  return true;
}

// The next quote from `start` on that no backslash escapes, or the end.
[[gnu::always_inline]] inline size_t find_quote(PaddedView text, size_t start) {
  for (;; ++start) {
    start = find_in(text, start, '"');
    size_t backslashes = 0;
    while (backslashes < start && text[start - backslashes - 1] == '\\') ++backslashes;
    if (start == text.size() || backslashes % 2 == 0) return start;
  }
}

// Removes a space, and then digits or a dash.
[[gnu::always_inline]] inline bool take_count(PaddedView& text, PaddedView& count) {
  if (!take(text, ' ')) return false;
  const PaddedView start = text;
  if (!take(text, '-')) take_while(text, is_digit);
  count = start.first(start.size() - text.size());
  return !count.empty() && (text.empty() || is_blank(text[0]));
}

// A user's name may hold spaces. With any other extra words, it is not clear which is the host.
bool take_client(PaddedView& text, Entry& entry) {
  PaddedView ident;
  if (!take_until(text, ' ', entry[kHost]) || !take_until(text, ' ', ident)) return false;
  if (take(text, "- [")) return true;
  const size_t size = text.find(" [");
  if (size == View::npos) return false;
  entry[kUser] = text.first(size);
  text.remove_prefix(size + 2);
  return ident == "-" || entry[kUser].find(' ') == View::npos;
}

// Old servers did not escape quotes, so the request ends at the one that the counts follow.
bool take_request_and_counts(PaddedView& text, PaddedView& request, Entry& entry) {
  if (!take(text, " \"")) return false;
  for (size_t end = 0; (end = find_quote(text, end)) < text.size(); ++end) {
    PaddedView rest = text.after(end + 1);
    if (take_count(rest, entry[kStatus]) && take_count(rest, entry[kBytes])) {
      request = text.first(end);
      text = rest;
      return true;
    }
    // An entry was cut short, and this is the request of the next.
    if (text.first(end).ends_with("] ")) return false;
  }
  return false;
}

void split_request(PaddedView request, Entry& entry) {
  PaddedView path = request;
  const View method = take_while(path, [](char c) { return is_letter(c) || c == '-' || c == '_'; });
  if (method.empty() || !take(path, ' ')) return;
  entry[kMethod] = request.first(method.size());
  constexpr size_t kUsualProtocol = View(" HTTP/1.1").size();
  const bool is_usual = path.size() > kUsualProtocol && path[path.size() - kUsualProtocol] == ' ';
  const size_t space = is_usual ? path.size() - kUsualProtocol : path.rfind(' ');
  if (View protocol = path.substr(space + 1); space != View::npos && take(protocol, "HTTP/")) {
    entry[kProtocol] = path.after(space + 1);
    path = path.first(space);
  }
  entry[kPath] = path.part(trimmed(path));
}

// The field may be absent, or cut short.
PaddedView take_quoted(PaddedView& text) {
  if (!take(text, " \"")) return {};
  size_t end = find_quote(text, 0);
  while (end + 1 < text.size() && text[end + 1] != ' ') end = find_quote(text, end + 1);
  const PaddedView field = text.first(end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return field;
}

class LogReader final : public RowReader {
 public:
  LogReader(char terminator, std::vector<size_t> fields)
      : terminator_(terminator), fields_(std::move(fields)) {
    for (const size_t field : fields_) {
      if (field > kAgent) throw std::invalid_argument("no such field");
      wants_later_fields_ = wants_later_fields_ || field > kBytes;
    }
  }

  size_t cell_count() const override { return fields_.size(); }

  Row::Kind read(PaddedView input, Row& row) const override {
    PaddedView text = cut_line(input, find_in(input, 0, terminator_), row);
    take(text, kByteOrderMark);
    // A log that was truncated while it was open starts with NULs.
    take_while(text, [](char c) { return is_blank(c) || c == '\0'; });
    if (terminator_ == '\r' && text.find('\n') != View::npos) refuse_mixed_line_ends();
    if (text.empty()) return Row::Kind::blank;
    const View line = text;
    Entry entry;
    PaddedView request;
    if (!take_client(text, entry) || !take_until(text, ']', entry[kTime]) ||
        !take_request_and_counts(text, request, entry)) {
      throw BadRecord("is not in the Common or Combined Log Format", BadRecord::Cause::malformed,
                      line);
    }
    split_request(request, entry);
    if (wants_later_fields_) {
      entry[kReferrer] = take_quoted(text);
      entry[kAgent] = take_quoted(text);
    }
    for (size_t cell = 0; cell < fields_.size(); ++cell) {
      const PaddedView field = entry[fields_[cell]];
      row.cells[cell] = field.size() == 1 && field[0] == '-' ? Cell() : Cell::of_field(field);
    }
    return Row::Kind::data;
  }

 private:
  char terminator_;
  std::vector<size_t> fields_;
  bool wants_later_fields_ = false;
};

}  // namespace

std::shared_ptr<RowReader> log_reader(char terminator, std::vector<size_t> fields) {
  return std::make_shared<LogReader>(terminator, std::move(fields));
}

}  // namespace streamsort
