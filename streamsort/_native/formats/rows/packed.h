// A cell as one stage hands it to another: its type, its size and its text. A size is one byte,
// unless that is kLongPacked and four more follow.
#pragma once

#include <span>

#include "base/memory.h"
#include "columns/cell.h"

namespace streamsort {

constexpr uint8_t kLongPacked = UINT8_MAX;

constexpr size_t kLongestPackedHead = 2 + sizeof(uint32_t);

// Returns the end of what it wrote, at the newest part of a Bytes.
[[gnu::always_inline]] inline char* write_packed(const Cell& cell, char* at) {
  const PaddedView text = cell.text.first(cell.text.size());
  const bool is_long = text.size() >= kLongPacked;
  store(at, static_cast<uint16_t>(static_cast<uint8_t>(cell.type) |
                                  (is_long ? kLongPacked : text.size()) << 8));
  if (is_long) [[unlikely]] {
    store(at + 2, static_cast<uint32_t>(text.size()));
    at += sizeof(uint32_t);
  }
  return copy_padded(at + 2, text);
}

inline size_t room_to_pack(std::span<const Cell> cells) {
  size_t room = 0;
  for (const Cell& cell : cells) room += kLongestPackedHead + cell.text.size();
  return room;
}

[[gnu::always_inline]] inline void append_packed(std::span<const Cell> cells, Bytes& out) {
  char* at = out.extend(room_to_pack(cells));
  for (const Cell& cell : cells) at = write_packed(cell, at);
  out.truncate(at - out.data());
}

inline void append_packed(const Cell& cell, Bytes& out) { append_packed(std::span(&cell, 1), out); }

// Reads the cell at `at`, which is in padded memory, and moves past it.
[[gnu::always_inline]] inline Cell take_packed(const char*& at) {
  const auto type = static_cast<Cell::Type>(at[0]);
  size_t size = static_cast<uint8_t>(at[1]);
  at += 2;
  if (size == kLongPacked) [[unlikely]] {
    size = load<uint32_t>(at);
    at += sizeof(uint32_t);
  }
  return {PaddedView::of_padded_memory(std::exchange(at, at + size), size), type};
}

}  // namespace streamsort
