// One side of a join: the frames that its rows become.
//
//   key:   the key's columns, by value
//   data:  flags, any spellings, and what is carried: the row's arrival and cells, all packed
//
// Keys are to match by their text. They meet by their value all the same, so that two spellings of
// one number are found out, and not left without partners. Only a key that might be spelt in
// another way, or that holds a marker like NA, has spellings.
#pragma once

#include <span>

#include "base/block.h"
#include "columns/column.h"
#include "formats/rows/packed.h"

namespace streamsort {

struct JoinSide {
  enum Flags : uint8_t { kIsRight = 1, kHasSpellings = 2, kHasMarker = 4 };

  bool is_right = false;
  bool needs_keys = false;           // so that a row with a missing one is bad
  bool carries_row = false;          // as it came, after its cells
  std::vector<bool> doubts_markers;  // for each key

  void add_row(std::span<const Column> keys, std::span<const Value> values,
               std::span<const Cell> cells, PaddedView row, uint64_t arrival, Block& block) const;

 private:
  bool is_marker(size_t key, const Value& value) const;
  // The flags are the last byte of `out`.
  void append_spellings(std::span<const Column> keys, std::span<const Value> values,
                        Bytes& out) const;
};

// A view of such a frame.
class SideRow {
 public:
  explicit SideRow(const char* frame) : start_(frame) {}

  const char* start() const { return start_; }
  PaddedView key() const { return Frame(start_).key(); }
  bool is_right() const { return (flags() & JoinSide::kIsRight) != 0; }
  bool has_spellings() const { return (flags() & JoinSide::kHasSpellings) != 0; }
  bool has_marker() const { return (flags() & JoinSide::kHasMarker) != 0; }

  // A packed cell for each key, which is missing where that is plain.
  PaddedView spellings() const {
    if (!has_spellings()) return {};
    const PaddedView rest = Frame(start_).data().after(1);
    return rest.after(sizeof(uint32_t)).first(load<uint32_t>(rest.data()));
  }
  bool is_spelt_like(SideRow other) const {
    return !(has_spellings() || other.has_spellings()) || spellings() == other.spellings();
  }

  [[gnu::always_inline]] PaddedView carried() const {
    const PaddedView data = Frame(start_).data();
    return data.after(has_spellings() ? 1 + sizeof(uint32_t) + load<uint32_t>(data.data() + 1) : 1);
  }

 private:
  uint8_t flags() const { return *Frame(start_).data().data(); }

  const char* start_;
};

// An arrival is packed as a cell, in as few bytes as it needs. It is never zero.
[[gnu::always_inline]] inline char* write_arrival(uint64_t arrival, char* at) {
  const size_t size = (std::bit_width(arrival) + 7) / 8;
  store(at, static_cast<uint16_t>(static_cast<uint8_t>(Cell::Type::field) | size << 8));
  store(at + 2, arrival);
  return at + 2 + size;
}
constexpr size_t kRoomForArrival = 2 + sizeof(uint64_t);

// Zero for the missing cell that stands for a side with no row.
inline uint64_t take_arrival(const char*& at) {
  const View bytes = take_packed(at).text;
  uint64_t arrival = 0;
  std::memcpy(&arrival, bytes.data(), bytes.size());
  return arrival;
}

[[gnu::always_inline]] inline bool JoinSide::is_marker(size_t key, const Value& value) const {
  const View text = value.cell.text;
  return value.kind == Value::Kind::text && !starts_as_words(text) && doubts_markers[key] &&
         !text.empty() && is_missing_marker(text);
}

[[gnu::always_inline]] inline void JoinSide::add_row(std::span<const Column> keys,
                                                     std::span<const Value> values,
                                                     std::span<const Cell> cells, PaddedView row,
                                                     uint64_t arrival, Block& block) const {
  Bytes& out = block.open_frame();
  bool has_missing = false;
  bool may_have_spellings = false;
  for (size_t key = 0; key < keys.size(); ++key) {
    const Value& value = values[key];
    has_missing = has_missing || value.is_missing();
    if (keys[key].reading == Column::Reading::text) {
      keys[key].append_identity(value, out);
    } else {
      keys[key].append_order(value, out);
    }
    const bool is_plain = value.kind <= Value::Kind::text ||
                          (value.kind == Value::Kind::number && value.number.is_plain);
    may_have_spellings = may_have_spellings || is_marker(key, value) ||
                         (!is_plain && keys[key].reading == Column::Reading::any);
  }
  // This keeps it apart from the left rows that miss the same, and after them.
  if (has_missing && is_right) out.push(Column::kPastAll);
  const size_t key_end = out.size();
  out.push(is_right ? kIsRight : 0);
  if (may_have_spellings) [[unlikely]]
    append_spellings(keys, values, out);
  char* at = write_arrival(arrival, out.extend(kRoomForArrival + room_to_pack(cells)));
  for (const Cell& cell : cells) at = write_packed(cell, at);
  out.truncate(at - out.data());
  if (carries_row) append_packed(Cell{row, Cell::Type::field}, out);
  block.close_frame(key_end);
}

}  // namespace streamsort
