#include "map_buffer.h"

#include <random>

namespace streamsort {
namespace {

// A frame this large is copied a few more times on its way out, so the buffer leaves room.
constexpr size_t kLargeFrame = 1 << 20;
constexpr size_t kCopiesOfLargeFrame = 3;
constexpr size_t kPrefetchAhead = 16;

}  // namespace

MapBuffer::MapBuffer(size_t capacity, std::optional<Operation> operation)
    : capacity_(std::min(capacity, kMaxCapacity) / sizeof(Entry) * sizeof(Entry)),
      memory_(capacity_),
      operation_(operation) {
  if (operation_) seed_ = std::random_device{}();
}

void MapBuffer::clear() { used_ = size_ = largest_ = 0; }

size_t MapBuffer::add(const Block& block, size_t start) {
  const char *begin = block.view().data(), *end = end_of(block.view());
  return add_all(begin + start, end) - begin;
}

}  // namespace streamsort
