// An entry of a web log, in the Common or the Combined Log Format:
//
//   vhost host, proxy ident user [time] "method path protocol" status bytes "referrer" "agent"
//
// It need have no vhost or proxies, and is good once it reaches `bytes`. Escapes stay as written.
#pragma once

#include "base/padded.h"

namespace streamsort {

constexpr const char* kRequestFields[] = {"method", "path", "protocol", "page"};
constexpr const char* kLogFields[] = {"host", "user",   "time",  "method",   "path",  "protocol",
                                      "page", "status", "bytes", "referrer", "agent", "vhost"};

// Both set the fields that they find, which are in the order above.
void split_request(PaddedView request, PaddedView* fields);
// Removes an entry from the front of `text`. Unless it is wanted whole, it stops after `bytes`.
bool take_log_entry(PaddedView& text, bool is_wanted_whole, PaddedView* fields);

// The next quote from `start` on that no backslash escapes, or the end.
[[gnu::always_inline]] inline size_t find_quote(PaddedView text, size_t start) {
  for (;; ++start) {
    start = find_in(text, start, '"');
    size_t backslashes = 0;
    while (backslashes < start && text[start - backslashes - 1] == '\\') ++backslashes;
    if (start == text.size() || backslashes % 2 == 0) return start;
  }
}

}  // namespace streamsort
