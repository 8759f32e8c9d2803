// A cell as one stage hands it to another: its type, its size and its text. A size is one byte,
// unless that is kLongPacked and four more follow.
#pragma once

#include "base/memory.h"
#include "columns/cell.h"

namespace streamsort {

constexpr uint8_t kLongPacked = UINT8_MAX;

[[gnu::always_inline]] inline void append_packed(const Cell& cell, Bytes& out) {
  const size_t size = cell.text.size();
  const bool is_long = size >= kLongPacked;
  const size_t head_size = is_long ? 2 + sizeof(uint32_t) : 2;
  char* const at = out.extend(head_size + size);
  at[0] = static_cast<char>(cell.type);
  at[1] = static_cast<char>(is_long ? kLongPacked : size);
  if (is_long) store(at + 2, static_cast<uint32_t>(size));
  copy_padded(at + head_size, cell.text);
}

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
