#include "formats/rows/log_entry.h"

#include "base/ascii.h"

namespace streamsort {
namespace {

enum RequestField { kMethod, kPath, kProtocol, kPage };
enum Field {
  kHost,
  kUser,
  kTime,
  kRequest,
  kStatus = kRequest + std::size(kRequestFields),
  kBytes,
  kReferrer,
  kAgent,
  kVhost
};
using Entry = PaddedView*;

// Removes the text up to `stop`, and `stop` too, and returns the text. False if there is no `stop`.
[[gnu::always_inline]] inline bool take_until(PaddedView& text, char stop, PaddedView& taken) {
  const size_t size = find_in(text, 0, stop);
  if (size == text.size()) return false;
  taken = text.first(size);
  text.remove_prefix(size + 1);
  return true;
}

// Removes a space, and then digits or a dash.
[[gnu::always_inline]] inline bool take_count(PaddedView& text, PaddedView& count) {
  if (!take(text, ' ')) return false;
  const PaddedView start = text;
  if (!take(text, '-')) take_while(text, is_digit);
  count = start.first(start.size() - text.size());
  return !count.empty() && (text.empty() || is_blank(text[0]));
}

// Whether it is an IP address with no port.
bool is_address(View text) {
  return std::ranges::count(text, ':') > 1 || text.find_first_not_of("0123456789.") == View::npos;
}

// The text is a client, any proxies, an ident and a user.
bool read_host_and_user(PaddedView text, Entry entry) {
  PaddedView word, ident;
  if (!take_until(text, ' ', word)) return false;
  take(word, '"');
  entry[kHost] = word.first(std::min(find_in(word, 0, ','), find_in(word, 0, '"')));
  while (word.ends_with(',')) {
    if (!take_until(text, ' ', word)) return false;
  }
  if (!take_until(text, ' ', ident)) return false;
  entry[kUser] = text == "\"\"" ? PaddedView() : text;
  // An entry was cut short in its time, and this is the next. HTTP allows no colon in a name.
  if (text.find(':', find_in(text, 0, '[')) != View::npos) return false;
  // A user's name may hold spaces. With any other extra words, it is not clear which is the host.
  return ident == "-" || text.find(' ') == View::npos;
}

// `text` is all that comes before the time.
bool read_client(PaddedView text, Entry entry) {
  PaddedView first, rest = text;
  if (!take_until(rest, ' ', first)) return false;
  const bool lacks_host = rest == "- - -" && !is_address(first);
  if (!lacks_host && read_host_and_user(text, entry)) return true;
  entry[kVhost] = first;
  return read_host_and_user(rest, entry) && (!is_address(first) || is_address(entry[kHost]));
}

// Servers escape the quotes in a user's name, so whatever else it holds, the time ends before one.
[[gnu::always_inline]] inline bool take_client_and_time(PaddedView& text, Entry entry) {
  if (PaddedView rest = text; take_until(rest, ' ', entry[kHost]) && take(rest, "- - [") &&
                              take_until(rest, ']', entry[kTime]) && rest.starts_with(" \"") &&
                              !holds_any(entry[kTime], '[') && !holds_any(entry[kHost], ',', '"'))
      [[likely]] {
    text = rest;
    return true;
  }
  const size_t end = text.find("] \"");
  const size_t start = text.rfind(" [", end);
  if (end == View::npos || start == View::npos || !read_client(text.first(start), entry))
    return false;
  entry[kTime] = text.first(end).after(start + 2);
  text.remove_prefix(end + 1);
  return true;
}

// Old servers did not escape quotes, so the request ends at the one that the counts follow.
bool take_request_and_counts(PaddedView& text, PaddedView& request, Entry entry) {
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

// The field may be absent, or cut short.
PaddedView take_quoted(PaddedView& text) {
  if (!take(text, " \"")) return {};
  size_t end = find_quote(text, 0);
  while (end + 1 < text.size() && text[end + 1] != ' ') end = find_quote(text, end + 1);
  const PaddedView field = text.first(end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return field;
}

}  // namespace

void split_request(PaddedView request, PaddedView* fields) {
  PaddedView path = request;
  const View method = take_while(path, [](char c) { return is_letter(c) || c == '-' || c == '_'; });
  if (method.empty() || !take(path, ' ')) return;
  fields[kMethod] = request.first(method.size());
  constexpr size_t kUsualProtocol = View(" HTTP/1.1").size();
  const bool is_usual = path.size() > kUsualProtocol && path[path.size() - kUsualProtocol] == ' ';
  const size_t space = is_usual ? path.size() - kUsualProtocol : path.rfind(' ');
  if (View protocol = path.substr(space + 1); space != View::npos && take(protocol, "HTTP/")) {
    fields[kProtocol] = path.after(space + 1);
    path = path.first(space);
  }
  path = path.part(trimmed(path));
  fields[kPath] = path;
  fields[kPage] = path.first(find_in(path, 0, '?'));
}

bool take_log_entry(PaddedView& text, bool is_wanted_whole, PaddedView* fields) {
  PaddedView request;
  take_while(text, is_blank);
  if (!take_client_and_time(text, fields) || !take_request_and_counts(text, request, fields))
    return false;
  split_request(request, fields + kRequest);
  if (is_wanted_whole) {
    fields[kReferrer] = take_quoted(text);
    fields[kAgent] = take_quoted(text);
  }
  return true;
}

}  // namespace streamsort
