#include "merge/spill.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <cerrno>
#include <span>
#include <stdexcept>
#include <system_error>
#include <tuple>

#include "base/checksum.h"
#include "merge/front_coding.h"

namespace streamsort {
namespace {

constexpr size_t kLeastWorthAWrite = 96 << 10;  // small blocks share a system call
constexpr uint64_t kFreeEvery = 1 << 20;

uint64_t checksum_of_spilled(View stored, uint64_t size, uint64_t offset) {
  return checksum(stored, size << 32 ^ offset);
}

void read_all(int descriptor, uint64_t offset, std::span<char> first, std::span<char> second) {
  while (!first.empty() || !second.empty()) {
    const iovec parts[] = {{first.data(), first.size()}, {second.data(), second.size()}};
    const ssize_t count = preadv(descriptor, parts, 2, static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw std::system_error(errno, std::generic_category());
    if (count == 0) throw std::invalid_argument("the file is cut short");
    const size_t of_first = std::min<size_t>(count, first.size());
    first = first.subspan(of_first);
    second = second.subspan(count - of_first);
    offset += count;
  }
}

std::span<char> bytes_of(SpillHeader& header) {
  return {reinterpret_cast<char*>(&header), sizeof header};
}

}  // namespace

void SpillWriter::add(const Block& block) {
  const std::optional<Bytes> coded = front_code(block);
  add_stored(block, coded ? coded->view() : block.view());
}

void SpillWriter::add_stored(const Block& block, View stored) {
  const auto size = static_cast<uint32_t>(block.view().size());
  const SpillHeader header{checksum_of_spilled(stored, size, offset_),
                           static_cast<uint32_t>(stored.size()), size};
  store(unwritten_.extend(sizeof header), header);
  if (unwritten_.size() + stored.size() < kLeastWorthAWrite) {
    unwritten_.append(stored);
  } else {
    write_with_unwritten(stored);
  }
  offset_ += sizeof header + stored.size();
  largest_block_ = std::max(largest_block_, block.weight());
  if (!block.is_one_long_record()) {
    largest_ordinary_block_ = std::max(largest_ordinary_block_, block.weight());
  }
  records_ += block.records();
}

void SpillWriter::add_sorted(const MapBuffer& buffer, size_t block_size) {
  for (size_t entry = 0; entry < buffer.size();) {
    const auto [block, next_entry] = buffer.gather(entry, block_size);
    add(block);
    entry = next_entry;
  }
}

void SpillWriter::write_with_unwritten(View stored) {
  for (View first = unwritten_.view(); !first.empty() || !stored.empty();) {
    const iovec parts[] = {{const_cast<char*>(first.data()), first.size()},
                           {const_cast<char*>(stored.data()), stored.size()}};
    const ssize_t written = writev(descriptor_, parts, 2);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw std::system_error(errno, std::generic_category());
    const size_t of_first = std::min<size_t>(written, first.size());
    first.remove_prefix(of_first);
    stored.remove_prefix(written - of_first);
  }
  unwritten_.clear();
}

std::pair<Bytes, size_t> SpillReader::read_stored(int descriptor) {
  if (!header_) read_all(descriptor, offset_, bytes_of(header_.emplace()), {});
  const SpillHeader header = *header_;
  const uint64_t next = offset_ + sizeof header + header.stored_size;
  if (next > end_ || header.size > largest_block_) throw std::invalid_argument("malformed header");
  Bytes stored(header.stored_size);
  read_all(descriptor, offset_ + sizeof header,
           {stored.extend(header.stored_size), header.stored_size},
           next < end_ ? bytes_of(*header_) : std::span<char>());
  if (checksum_of_spilled(stored.view(), header.size, offset_) != header.checksum) {
    throw std::invalid_argument("wrong checksum");
  }
  offset_ = next;
  free_what_was_read(descriptor);
  return {std::move(stored), header.size};
}

void SpillReader::free_what_was_read([[maybe_unused]] int descriptor) {
  const uint64_t until = offset_ == end_ ? end_ : offset_ / kFreeEvery * kFreeEvery;
  if (until <= kept_from_) return;
#ifdef FALLOC_FL_PUNCH_HOLE
  // If this fails, the space is given back when the file is closed.
  std::ignore = fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                          static_cast<off_t>(kept_from_), static_cast<off_t>(until - kept_from_));
#endif
  kept_from_ = until;
}

Block SpillReader::read(int descriptor) {
  auto [stored, size] = read_stored(descriptor);
  return stored.size() == size ? Block(std::move(stored)) : front_decode(stored, size);
}

}  // namespace streamsort
