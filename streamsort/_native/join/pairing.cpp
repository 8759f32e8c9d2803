#include "join/pairing.h"

#include "formats/rows/json_strings.h"

namespace streamsort {
namespace {

uint64_t arrival_of(SideRow row) {
  const char* at = row.carried().data();
  return take_arrival(at);
}

// Finds a row's cells. It is quickest if they are asked for in their order.
class CellCursor {
 public:
  explicit CellCursor(SideRow row) : first_(row.carried().data()) {
    take_packed(first_);
    at_ = first_;
  }

  Cell operator[](std::optional<size_t> index) {
    if (!index) return {};
    if (*index < next_) {
      at_ = first_;
      next_ = 0;
    }
    for (; next_ < *index; ++next_) take_packed(at_);
    ++next_;
    return take_packed(at_);
  }

 private:
  const char* first_;
  const char* at_;
  size_t next_ = 0;
};

// Removes a string from the front of some JSON, and gives its text.
View take_string(View& json, Bytes& scratch) {
  size_t end = 1;
  while (json[end] != '"') end += json[end] == '\\' ? 2 : 1;
  return unescaped(std::exchange(json, json.substr(end + 1)).substr(1, end - 1), scratch);
}

// Writers of JSON differ in their blanks, and in what they escape.
bool is_same_json(View one, View other) {
  Bytes ones, others;
  for (;;) {
    take_while(one, is_blank);
    take_while(other, is_blank);
    if (one.empty() || other.empty() || one[0] != other[0]) return one == other;
    if (one[0] != '"') {
      one.remove_prefix(1);
      other.remove_prefix(1);
    } else if (take_string(one, ones) != take_string(other, others)) {
      return false;
    }
  }
}

bool is_same_but_for_marks(View one, View other) {
  const auto with_point = [](char c) { return c == ',' ? '.' : c; };
  return std::ranges::equal(one, other, {}, with_point, with_point);
}

Cell take_spelling(PaddedView& spellings) {
  if (spellings.empty()) return {};
  const char* at = spellings.data();
  const Cell cell = take_packed(at);
  spellings.remove_prefix(at - spellings.data());
  return cell;
}

}  // namespace

JoinFault JoinFault::in(const Frame& frame) {
  const char* at = frame.data().data() + sizeof kMark;
  JoinFault fault{load<Kind>(at), load<size_t>(at + sizeof(Kind)), std::vector<Witness>(2)};
  at += sizeof(Kind) + sizeof(size_t);
  for (Witness& row : fault.rows) row = {*at++ != 0, take_arrival(at), take_packed(at).text};
  return fault;
}

// A sort keeps the rows that tie in their order, which is that of the right rows' arrival.
void Pairing::append_sort_key(SideRow row, Bytes& out) const {
  if (sort_key == SortKey::key) {
    copy_padded(out.extend(row.key().size()), row.key());
    return;
  }
  if (row.is_right()) out.push(UINT8_MAX);
  store(out.extend(sizeof(uint64_t)), __builtin_bswap64(arrival_of(row)));
}

void Pairing::add_if_changed(SideRow left, SideRow first, SideRow last, Block& out) const {
  if (first.start() != last.start()) {
    add_repeat(first, last, out);
  } else if (differ(left, first)) {
    add(&left, &first, out);
  }
}

bool Pairing::differ(SideRow left, SideRow right) const {
  CellCursor of_left(left), of_right(right);
  return std::ranges::any_of(compared, [&](const Compared& cells) {
    const Cell one = of_left[cells.first], other = of_right[cells.second];
    if (same_bytes(one.text, other.text))
      return has_types && one.is_missing() != other.is_missing();
    const int literals = (one.type == Cell::Type::literal) + (other.type == Cell::Type::literal);
    if (literals == 2) return !is_same_json(one.text, other.text);
    const bool has_two_marks = literals == 1 && decimal_mark == DecimalMark::comma;
    return !(has_two_marks && is_same_but_for_marks(one.text, other.text));
  });
}

void Pairing::add_repeat(SideRow first, SideRow second, Block& out) const {
  if (!first.is_spelt_like(second) && !first.has_marker()) {
    add_doubt(first, second, out);
  } else {
    add_fault(JoinFault::Kind::repeat, first, second, 0, {}, {}, out);
  }
}

void Pairing::add_doubt(SideRow one, SideRow other, Block& out) const {
  PaddedView ones = one.spellings(), others = other.spellings();
  for (size_t key = 0;; ++key) {
    Cell cells[] = {take_spelling(ones), take_spelling(others)};
    const bool is_marker = cells[0].type == Cell::Type::string;
    if (!is_marker && cells[0].text == cells[1].text) continue;
    Bytes plain, scratch;
    if (Number number; cells[0].is_missing() || cells[1].is_missing()) {
      const View spelling = cells[cells[0].is_missing() ? 1 : 0].text;
      if (read_any_number(spelling, decimal_mark, scratch, number) ||
          read_any_number(spelling, DecimalMark::unstated, scratch, number)) {
        append_plain(number, plain);
      }
      cells[cells[0].is_missing() ? 0 : 1] = Cell::of_field(plain.view());
    }
    const auto fault = is_marker ? JoinFault::Kind::marker : JoinFault::Kind::spellings;
    add_fault(fault, one, other, key, cells[0], cells[1], out);
    return;
  }
}

void Pairing::add_fault(JoinFault::Kind fault, SideRow one, SideRow other, size_t key,
                        Cell one_spelling, Cell other_spelling, Block& out) const {
  Bytes& frame = out.open_frame();
  if (sort_key != SortKey::none) append_sort_key(one, frame);
  const size_t key_end = frame.size();
  frame.push(JoinFault::kMark);
  store(frame.extend(sizeof fault), fault);
  store(frame.extend(sizeof key), key);
  for (const auto& [row, spelling] : {std::pair(one, one_spelling), {other, other_spelling}}) {
    frame.push(row.is_right());
    const char* const end = write_arrival(arrival_of(row), frame.extend(kRoomForArrival));
    frame.truncate(end - frame.data());
    append_packed(spelling, frame);
  }
  out.close_frame(key_end);
}

}  // namespace streamsort
