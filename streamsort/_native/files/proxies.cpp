#include "files/proxies.h"

#include "base/checksum.h"

namespace streamsort {

std::pair<Block, size_t> encode_proxies(const Encoder& encoder, PaddedView text, uint64_t offset,
                                        size_t block_size) {
  Block block(block_size);
  Bytes scratch;
  const size_t used = encoder.format->for_each(text, [&](const Record& record) {
    if (block.weight() + kProxyKeySize + sizeof(Location) > block_size) return false;
    Bytes& frame = block.open_frame();
    encoder.order.append_start_of_key(text.part(record.key), text.part(record.line), kProxyKeySize,
                                      frame, scratch);
    const size_t key_end = frame.size();
    store(frame.extend(sizeof(Location)),
          Location{offset, record.whole.size(), checksum(record.whole, 0)});
    block.close_frame(key_end);
    offset += record.whole.size();
    return true;
  });
  return {std::move(block), used};
}

}  // namespace streamsort
