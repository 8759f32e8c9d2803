#include "merge/spill.h"

#include <sys/uio.h>

#include <cerrno>
#include <system_error>

#include "base/checksum.h"
#include "merge/front_coding.h"

namespace streamsort {
namespace {

void write_all(int descriptor, View first, View second) {
  while (!second.empty()) {
    const iovec parts[] = {{const_cast<char*>(first.data()), first.size()},
                           {const_cast<char*>(second.data()), second.size()}};
    const ssize_t written = writev(descriptor, parts, 2);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw std::system_error(errno, std::generic_category());
    const size_t of_first = std::min<size_t>(written, first.size());
    first.remove_prefix(of_first);
    second.remove_prefix(written - of_first);
  }
}

}  // namespace

uint64_t checksum_of_spilled(View stored, uint64_t size, uint64_t offset) {
  return checksum(stored, size << 32 ^ offset);
}

Spilled spill(const MapBuffer& buffer, size_t block_size, int descriptor, uint64_t offset) {
  Spilled spilled;
  for (size_t entry = 0; entry < buffer.size();) {
    const auto [block, next_entry] = buffer.gather(entry, block_size);
    const std::optional<Bytes> coded = front_code(block);
    const View stored = coded ? coded->view() : block.view();
    const auto size = static_cast<uint32_t>(block.view().size());
    const SpillHeader header{checksum_of_spilled(stored, size, offset + spilled.bytes),
                             static_cast<uint32_t>(stored.size()), size};
    write_all(descriptor, {reinterpret_cast<const char*>(&header), sizeof header}, stored);
    spilled.bytes += sizeof header + stored.size();
    spilled.largest_block = std::max(spilled.largest_block, block.weight());
    spilled.records += block.records();
    entry = next_entry;
  }
  return spilled;
}

}  // namespace streamsort
