// logfmt: name=value pairs between blanks. A value in quotes has JSON's escapes, and any other that
// it has stay as written. Words with no = are passed over, and the last of two pairs with one name
// counts.
#include <unordered_set>

#include "base/ascii.h"
#include "formats/rows/json_strings.h"
#include "formats/rows/log_entry.h"
#include "formats/rows/row_reader.h"

namespace streamsort {
namespace {

// The end of the text in quotes that starts `rest`.
[[gnu::always_inline]] inline size_t end_of_quoted(PaddedView rest, View line) {
  const size_t quote = find_quote(rest, 1);
  if (quote == rest.size())
    throw BadRecord("has a quote that is not closed", BadRecord::Cause::malformed, line);
  return quote + 1;
}

// Visits each name, and its value as it is written. Returns how many there were.
template <class Visit>
[[gnu::always_inline]] inline size_t for_each_pair(PaddedView line, Visit visit) {
  size_t count = 0;
  for (PaddedView rest = line; take_while(rest, is_blank), !rest.empty();) {
    if (rest[0] == '"') {
      rest.remove_prefix(end_of_quoted(rest, line));
      continue;
    }
    const View name = take_while(rest, [](char c) { return c != '=' && !is_blank(c); });
    if (!take(rest, '=')) continue;
    const size_t size = rest.starts_with('"') ? end_of_quoted(rest, line) : find_blank(rest);
    if (!name.empty()) {
      visit(name, rest.first(size));
      ++count;
    }
    rest.remove_prefix(size);
  }
  return count;
}

PaddedView text_of(PaddedView written, Bytes& scratch, Bytes& of_escape) {
  if (!written.starts_with('"')) return written;
  PaddedView rest = written.first(written.size() - 1).after(1);
  if (!holds_any(rest, '\\')) return rest;
  scratch.clear();
  for (size_t at; (at = find_in(rest, 0, '\\')) < rest.size();) {
    scratch.append(rest.first(at));
    rest.remove_prefix(at);
    size_t size = 0;  // of a run, since two escapes may make one character
    while (size < rest.size() && rest[size] == '\\' && size_of_escape(&rest[size]) > 0) {
      size += size_of_escape(&rest[size]);
    }
    scratch.append(size > 0 ? unescaped(rest.first(size), of_escape) : rest.first(1));
    rest.remove_prefix(std::max<size_t>(size, 1));
  }
  scratch.append(rest);
  return scratch.view();
}

PaddedView line_of(PaddedView input, char terminator, Row& row) {
  PaddedView line = cut_line(input, find_in(input, 0, terminator), row);
  take(line, kByteOrderMark);
  return line;
}

class LogfmtReader final : public RowReader {
 public:
  LogfmtReader(char terminator, std::vector<std::string> names)
      : terminator_(terminator), names_(std::move(names)) {}

  size_t cell_count() const override { return names_.size(); }

  Row::Kind read(PaddedView input, Row& row) const override {
    const PaddedView line = line_of(input, terminator_, row);
    if (terminator_ == '\r' && line.find('\n') != View::npos) refuse_mixed_line_ends();
    std::ranges::fill(row.cells, Cell());
    const size_t pairs = for_each_pair(line, [&](View name, PaddedView written) {
      for (size_t cell = 0; cell < names_.size(); ++cell) {
        if (name.size() != names_[cell].size() || name != names_[cell]) continue;
        row.cells[cell] = Cell::of_field(text_of(written, row.decoded[cell], row.scratch));
        row.ever_present[cell] = true;
      }
    });
    if (pairs > 0) return Row::Kind::data;
    if (trimmed(line).empty()) return Row::Kind::blank;
    throw BadRecord("has no name=value pair", BadRecord::Cause::malformed, line);
  }

 private:
  char terminator_;
  std::vector<std::string> names_;
};

}  // namespace

std::shared_ptr<RowReader> logfmt_reader(char terminator, std::vector<std::string> names) {
  return std::make_shared<LogfmtReader>(terminator, std::move(names));
}

std::vector<std::string> logfmt_names(char terminator, PaddedView chunk) {
  std::vector<std::string> names;
  std::unordered_set<View> known;
  std::vector<View> written;
  for (Row row(0, {}); !chunk.empty(); chunk.remove_prefix(row.whole.size())) {
    try {
      written.clear();
      for_each_pair(line_of(chunk, terminator, row),
                    [&](View name, View) { written.push_back(name); });
    } catch (const BadRecord&) {  // which is reported when the rows are read
      continue;
    }
    for (const View name : written) {
      if (known.insert(name).second) names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace streamsort
