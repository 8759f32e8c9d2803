// JSON Lines. One pass checks a whole line, and notes the values that a tree of wanted names leads
// to. As in Python, the last of two members with one name counts, and NaN and Infinity are values.
#include <unordered_set>

#include "base/ascii.h"
#include "formats/rows/json_strings.h"
#include "formats/rows/row_reader.h"

namespace streamsort {
namespace {

constexpr int kMostNesting = 256;
constexpr size_t kMostKnownNames = 256;
constexpr size_t kNone = SIZE_MAX;

}  // namespace

// A step along the wanted paths. A slot is where a row's value is noted.
struct JsonStep {
  const JsonStep* member(View wanted) const {
    for (const JsonStep& step : next) {
      // Names are short, and a loop tells two apart sooner than a call to memcmp would.
      if (step.name.size() == wanted.size() &&
          std::ranges::mismatch(step.name, wanted).in2 == wanted.end()) {
        return &step;
      }
    }
    return nullptr;
  }

  const JsonStep* element(size_t index) const { return member(std::to_string(index)); }

  JsonStep& add(View wanted) {
    const auto found = std::ranges::find(next, wanted, &JsonStep::name);
    return found != next.end() ? *found : next.emplace_back(JsonStep{.name = std::string(wanted)});
  }

  std::string name = {};
  size_t slot = kNone;
  std::vector<JsonStep> next = {};
  std::vector<size_t> slots_beneath = {};
};

namespace {

// Lengths differ from line to line, so a loop over each digit would be mispredicted.
[[gnu::always_inline]] inline const char* end_of_digits(const char* at) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  for (;; at += sizeof(uint64_t)) {
    const uint64_t bytes = load<uint64_t>(at) ^ '0' * kEachByte;
    const uint64_t others = (bytes | (bytes + (0x80 - 10) * kEachByte)) & 0x80 * kEachByte;
    if (others != 0) return at + std::countr_zero(others) / 8;
  }
}

// The parser never looks for the end of its input. The line end is neither a blank nor a part of
// any value, so every loop stops there.
class LineParser {
 public:
  // Any `names` gets those of the row's own members that no earlier line had in their place.
  LineParser(PaddedView input, char terminator, Row& row, std::vector<View>* names = nullptr)
      : input_(input), terminator_(terminator), row_(row), names_(names) {}

  Row::Kind parse(const JsonStep& root) {
    View text = input_;
    take(text, kByteOrderMark);
    const char* at = skip_blanks(text.data());
    const bool is_empty = *at == terminator_;
    if (!is_empty) {
      if (*at != '{') fail(at, "the line is not a JSON object");
      at = skip_blanks(object(at, &root, 1));
      if (*at != terminator_) fail(at, "more follows the JSON object");
    }
    row_.whole = input_.first(at + 1 - input_.data());
    return is_empty ? Row::Kind::blank : Row::Kind::data;
  }

 private:
  [[noreturn]] void fail(const char* at, const char* problem = "the JSON is broken") const {
    const View line = cut_line(input_, find_in(input_, 0, terminator_), row_);
    const size_t offset = at - input_.data();
    if (offset >= line.size()) throw BadRecord("the line ends before its JSON object does");
    throw BadRecord(problem + (" at byte " + std::to_string(offset + 1)));
  }

  [[gnu::always_inline]] const char* skip_blanks(const char* at) const {
    while (static_cast<uint8_t>(*at) <= ' ' && *at != terminator_ &&
           (*at == ' ' || *at == '\t' || is_line_end(*at))) {
      ++at;
    }
    return at;
  }

  // Each of these takes the first byte of a value, and returns the byte after its last.

  [[gnu::always_inline]] const char* string(const char* at, bool& has_escapes) const {
    for (++at; *(at = find_special_in_string(at)) != '"'; has_escapes = true) {
      const size_t size = *at == '\\' ? size_of_escape(at) : 0;
      if (size == 0) fail(at);
      at += size;
    }
    return at + 1;
  }

  [[gnu::always_inline]] const char* digits(const char* at) const {
    const char* const end = end_of_digits(at);
    if (end == at) fail(at);
    return end;
  }

  [[gnu::always_inline]] const char* number(const char* at) const {
    at = *at == '0' ? at + 1 : digits(at);
    if (*at == '.') at = digits(at + 1);
    if (*at != 'e' && *at != 'E') return at;
    return digits(at[1] == '+' || at[1] == '-' ? at + 2 : at + 1);
  }

  const char* word(const char* at) const {
    View rest = between(at, end_of(input_));
    if (take(rest, "true") || take(rest, "false") || take(rest, "null")) return rest.data();
    if (take(rest, "NaN") || take(rest, "Infinity") || take(rest, "-Infinity")) return rest.data();
    fail(at);
  }

  // With its colon. Lines mostly repeat the names of the one before, which need no second reading.
  [[gnu::always_inline]] const char* name(const char* at, const JsonStep* object,
                                          const JsonStep*& member) {
    if (next_name_ < row_.known_names.size()) [[likely]] {
      const Row::KnownName& known = row_.known_names[next_name_];
      const size_t size = known.text.size();
      if (known.object == object &&
          common_prefix(known.text, PaddedView::of_padded_memory(at, size)) == size) [[likely]] {
        ++next_name_;
        member = known.member;
        return at + size;
      }
    }
    return new_name(at, object, member);
  }

  const char* new_name(const char* const start, const JsonStep* object, const JsonStep*& member) {
    if (*start != '"') fail(start);
    bool has_escapes = false;
    const char* at = string(start, has_escapes);
    if (object) {
      const View name = between(start + 1, at - 1);
      if (names_) names_->push_back(name);
      member = object->member(has_escapes ? unescaped(name, row_.scratch) : name);
    }
    if (*(at = skip_blanks(at)) != ':') fail(at);
    at = skip_blanks(at + 1);
    if (next_name_ < kMostKnownNames) {
      if (next_name_ == row_.known_names.size()) row_.known_names.emplace_back();
      row_.known_names[next_name_++] = {input_.part(between(start, at)), object, member};
    }
    return at;
  }

  const char* object(const char* at, const JsonStep* step, int depth) {
    if (*(at = skip_blanks(at + 1)) == '}') return at + 1;
    for (;; at = skip_blanks(at + 1)) {
      const JsonStep* member = nullptr;
      at = name(at, step, member);
      at = skip_blanks(value(skip_blanks(at), member, depth));
      if (*at == '}') return at + 1;
      if (*at != ',') fail(at);
    }
  }

  const char* array(const char* at, const JsonStep* step, int depth) {
    if (*(at = skip_blanks(at + 1)) == ']') return at + 1;
    for (size_t index = 0;; ++index, at = skip_blanks(at + 1)) {
      at = skip_blanks(value(at, step ? step->element(index) : nullptr, depth));
      if (*at == ']') return at + 1;
      if (*at != ',') fail(at);
    }
  }

  [[gnu::always_inline]] const char* value(const char* at, const JsonStep* step, int depth) {
    if (step) forget(*step);
    bool has_escapes = false;
    const char* end;
    if (*at == '"') {
      end = string(at, has_escapes);
    } else if (is_digit(*at)) {
      end = number(at);
    } else if (*at == '{' || *at == '[') {
      if (depth == kMostNesting) fail(at, "the JSON nests past the limit of 256 levels");
      const JsonStep* inner = step && !step->next.empty() ? step : nullptr;
      end = *at == '{' ? object(at, inner, depth + 1) : array(at, inner, depth + 1);
    } else {
      end = *at == '-' && is_digit(at[1]) ? number(at + 1) : word(at);
    }
    if (step && step->slot != kNone) row_.members[step->slot] = input_.part(between(at, end));
    return end;
  }

  // What an earlier member of the same name held.
  void forget(const JsonStep& step) {
    for (const size_t slot : step.slots_beneath) row_.members[slot] = {};
  }

  PaddedView input_;
  char terminator_;
  Row& row_;
  std::vector<View>* names_;
  size_t next_name_ = 0;
};

// Each path gets a slot.
class JsonReader final : public RowReader {
 public:
  JsonReader(char terminator, const std::vector<JsonCell>& cells) : terminator_(terminator) {
    for (const JsonCell& cell : cells) {
      for (const JsonPath& path : cell.paths) slots_.push_back(slot_for(path));
      cells_.push_back({slots_.size(), cell.tells_absence});
    }
  }

  size_t cell_count() const override { return cells_.size(); }

  Row::Kind read(PaddedView input, Row& row) const override {
    row.members.assign(slot_count_, {});
    const Row::Kind kind = LineParser(input, terminator_, row).parse(root_);
    size_t path = 0;
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      PaddedView written;
      for (; path < cells_[cell].end_of_slots; ++path) {
        if (written.empty()) written = row.members[slots_[path]];
      }
      if (written.empty()) {
        row.cells[cell] = {{},
                           cells_[cell].tells_absence ? Cell::Type::absent : Cell::Type::missing};
      } else {
        row.ever_present[cell] = true;
        row.cells[cell] = cell_of(written, row.decoded[cell]);
      }
    }
    return kind;
  }

 private:
  struct Wanted {
    size_t end_of_slots;
    bool tells_absence;
  };

  size_t slot_for(const JsonPath& path) {
    JsonStep* step = &root_;
    for (const View name : path) step = &step->add(name);
    if (step->slot != kNone) return step->slot;
    step->slot = slot_count_;
    step = &root_;
    for (const View name : path) {
      step->slots_beneath.push_back(slot_count_);
      step = &step->add(name);
    }
    return slot_count_++;
  }

  static Cell cell_of(PaddedView written, Bytes& scratch) {
    if (written[0] == 'n') return {};
    if (written[0] != '"') return {written, Cell::Type::literal};
    const PaddedView inside = written.first(written.size() - 1).after(1);
    const bool has_escapes = find_in(inside, 0, '\\') < inside.size();
    return {has_escapes ? unescaped(inside, scratch) : inside, Cell::Type::string};
  }

  char terminator_;
  size_t slot_count_ = 0;
  std::vector<size_t> slots_;  // for each path of each cell
  std::vector<Wanted> cells_;
  JsonStep root_;
};

}  // namespace

std::shared_ptr<RowReader> json_reader(char terminator, const std::vector<JsonCell>& cells) {
  return std::make_shared<JsonReader>(terminator, cells);
}

std::vector<std::string> json_names(char terminator, PaddedView chunk) {
  std::vector<std::string> names;
  std::unordered_set<View> known;
  std::vector<View> written;
  const JsonStep nothing;
  for (Row row(0, {}); !chunk.empty(); chunk.remove_prefix(row.whole.size())) {
    try {
      written.clear();
      LineParser(chunk, terminator, row, &written).parse(nothing);
    } catch (const BadRecord&) {  // which is reported when the rows are read
      row.known_names.clear();
      continue;
    }
    for (const View name : written) {
      if (known.insert(name).second) names.emplace_back(unescaped(name, row.scratch));
    }
  }
  return names;
}

}  // namespace streamsort
