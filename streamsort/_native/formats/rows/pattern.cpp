#include "formats/rows/pattern.h"

#include "base/ascii.h"
#include "formats/rows/log_entry.h"

namespace streamsort {
namespace {

using Kind = PatternStep::Kind;

constexpr View kLogTime = "03/Nov/2026:14:05:09 +0100";

size_t width_of(Kind kind) {
  if (kind == Kind::entry) return std::size(kLogFields);
  if (kind == Kind::request) return 1 + std::size(kRequestFields);
  return kind == Kind::nothing ? 0 : 1;
}

// A user's name may hold a bracket, but not a colon.
bool starts_as_log_time(View text) {
  return text.size() >= kLogTime.size() && text[2] == '/' && text[6] == '/' && text[11] == ':';
}

// Removes the text if it is there.
[[gnu::always_inline]] inline bool take_literal(PaddedView& text, View literal) {
  PaddedView rest = text;
  for (const char c : literal) {
    if (c == ' ' ? take_while(rest, is_blank).empty() : !take(rest, c)) return false;
  }
  text = rest;
  return true;
}

// As in `0.1, 0.2 : 0.3`, which nginx writes if it tried several servers.
bool is_inside_list(View text, size_t at) {
  if (text.substr(at).starts_with(" : ") || text.substr(at).starts_with(", ")) return true;
  return text[at] == ' ' &&
         (text.substr(0, at).ends_with(',') || text.substr(0, at).ends_with(" :"));
}

class PatternReader final : public RowReader {
 public:
  PatternReader(char terminator, std::vector<PatternStep> steps, std::vector<size_t> fields,
                std::vector<size_t> unexpected_vhosts)
      : terminator_(terminator),
        steps_(std::move(steps)),
        fields_(std::move(fields)),
        unexpected_vhosts_(std::move(unexpected_vhosts)) {
    for (const PatternStep& step : steps_) width_ += width_of(step.kind);
    for (const size_t field : fields_) {
      if (field >= width_) throw std::invalid_argument("no such field");
      const bool may_be_last_entry = width_ - field <= std::size(kLogFields);
      const View name = may_be_last_entry ? *(std::end(kLogFields) - (width_ - field)) : "";
      wants_end_of_entry_ = wants_end_of_entry_ || name == "referrer" || name == "agent";
    }
  }

  size_t cell_count() const override { return fields_.size(); }

  Row::Kind read(PaddedView input, Row& row) const override {
    PaddedView text = cut_line(input, find_in(input, 0, terminator_), row);
    take(text, kByteOrderMark);
    // A log that was truncated while it was open starts with NULs.
    take_while(text, [](char c) { return c == ' ' || c == '\0'; });
    if (terminator_ == '\r' && text.find('\n') != View::npos) refuse_mixed_line_ends();
    if (text.empty() || (is_blank(text[0]) && trimmed(text).empty())) return Row::Kind::blank;
    const View line = text;
    row.members.resize(width_);
    for (const size_t field : fields_) row.members[field] = {};
    for (const size_t field : unexpected_vhosts_) row.members.at(field) = {};
    PaddedView* found = row.members.data();
    for (const PatternStep& step : steps_) {
      if (!take_step(step, text, found)) [[unlikely]]
        refuse(step, line, text, row);
      found += width_of(step.kind);
    }
    for (const size_t field : unexpected_vhosts_) {
      if (row.members[field].empty()) continue;
      throw BadRecord("has a vhost, though the first lines have none; name the columns to write",
                      BadRecord::Cause::malformed, line);
    }
    for (size_t cell = 0; cell < fields_.size(); ++cell) {
      const PaddedView& field = row.members[fields_[cell]];
      const bool is_dash = field.size() == 1 && field[0] == '-';
      row.cells[cell] = is_dash ? Cell() : Cell::of_field(field.first(field.size()));
    }
    return Row::Kind::data;
  }

 private:
  [[noreturn]] void refuse(const PatternStep& step, View line, View rest, const Row& row) const {
    const size_t byte = rest.data() - row.whole.data() + 1;
    const bool is_log = steps_.size() == 1 && step.kind == Kind::entry && step.after.empty();
    const std::string place = " at byte " + std::to_string(byte) + ", where ";
    throw BadRecord(is_log ? "is not in the Common or Combined Log Format"
                           : "leaves the pattern" + place + step.wanted + " should be",
                    BadRecord::Cause::malformed, line);
  }

  // If it fails, `text` is where it stopped.
  [[gnu::always_inline]] bool take_step(const PatternStep& step, PaddedView& text,
                                        PaddedView* found) const {
    const bool is_last = &step == &steps_.back();
    if (step.kind == Kind::nothing) return take_literal(text, step.after);
    if (step.kind == Kind::entry) {
      const bool ends_line = is_last && step.after.empty();
      return take_log_entry(text, !ends_line || wants_end_of_entry_, found) &&
             (ends_line || take_end(step, text));
    }
    if (is_last && step.after.empty()) {
      *found = text.part(trimmed(text));
    } else if (!take_column(step, text, *found)) {
      return false;
    }
    if (step.kind == Kind::request) split_request(*found, found + 1);
    return true;
  }

  // Removes the text that ends a step.
  [[gnu::always_inline]] bool take_end(const PatternStep& step, PaddedView& text) const {
    PaddedView rest = text;
    if (!take_literal(rest, step.after)) return false;
    if (&step == &steps_.back() && !trimmed(rest).empty()) return false;
    text = rest;
    return true;
  }

  [[gnu::always_inline]] bool take_column(const PatternStep& step, PaddedView& text,
                                          PaddedView& column) const {
    const bool is_before_time =
        &step != &steps_.back() && (&step)[1].kind == Kind::log_time && step.after.ends_with('[');
    const char first = step.after[0];
    size_t at = step.kind == Kind::log_time && starts_as_log_time(text) ? kLogTime.size() : 0;
    for (;; ++at) {
      if (step.is_quoted) {
        at = find_quote(text, at);
      } else if (first == ' ') {
        at += find_blank(text.after(at));
      } else {
        at = find_in(text, at, first);
      }
      if (at == text.size()) return false;
      PaddedView rest = text.after(at);
      if (!(step.kind == Kind::list && is_inside_list(text, at)) && take_end(step, rest) &&
          (!is_before_time || starts_as_log_time(rest))) {
        column = text.first(at);
        text = rest;
        return true;
      }
      if (step.is_quoted) return false;
      // To try each blank of a run would take quadratic time.
      while (first == ' ' && at + 1 < text.size() && is_blank(text[at + 1])) ++at;
    }
  }

  char terminator_;
  std::vector<PatternStep> steps_;
  std::vector<size_t> fields_;
  std::vector<size_t> unexpected_vhosts_;
  size_t width_ = 0;
  bool wants_end_of_entry_ = false;  // if the pattern ends in one
};

}  // namespace

std::shared_ptr<RowReader> pattern_reader(char terminator, std::vector<PatternStep> steps,
                                          std::vector<size_t> fields,
                                          std::vector<size_t> unexpected_vhosts) {
  return std::make_shared<PatternReader>(terminator, std::move(steps), std::move(fields),
                                         std::move(unexpected_vhosts));
}

}  // namespace streamsort
