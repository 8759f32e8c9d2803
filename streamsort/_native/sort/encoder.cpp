#include "sort/encoder.h"

#include "keys/layout.h"
#include "keys/numerals.h"

namespace streamsort {

std::pair<Block, size_t> Encoder::encode(PaddedView chunk, size_t block_size) const {
  Block block(block_size);
  Scratch scratch(*this);
  const size_t used = format->for_each(chunk, [&](const Record& record) {
    if (!block.empty() && block.weight() + record.whole.size() > block_size) return false;
    add(record, chunk, scratch, block);
    return true;
  });
  return {std::move(block), used};
}

void Encoder::add(const Record& record, PaddedView chunk, Scratch& scratch, Block& block) const {
  const PaddedView key = chunk.part(record.key);
  Bytes& head = scratch.head;
  head.clear();
  if (partitioner) append_partition(partitioner->partition(key), head);
  if (grouping) append_group(key, scratch);
  if (rank != Rank::none && !append_rank(record, scratch)) return;
  if (!order.fields.empty()) order.append_fields(key, order.fields.size(), head, scratch.text);

  const PaddedView data = operation ? key : chunk.part(record.whole);
  const size_t overlap = order.append_last_resort(key, chunk.part(record.line), data, head);
  if (!operation) {
    block.add(head.view(), overlap, data);
  } else if (scratch.totals->read(*format, record)) {
    block.add(head.view(), overlap, data, scratch.totals->stored(scratch.text));
  }
}

// Groups sort as their fields do. Encoding them once more leaves one zero byte, to end the group.
void Encoder::append_group(PaddedView key, Scratch& scratch) const {
  Bytes& group = scratch.group;
  group.clear();
  if (grouping->by == Grouping::By::order_fields) {
    order.append_fields(key, grouping->count, group, scratch.text);
  } else if (grouping->by != Grouping::By::nothing) {
    if (grouping->by == Grouping::By::key_fields) {
      key = format->leading_fields(key, grouping->count, scratch.fields);
    }
    order.append_fields(key, order.fields.size(), group, scratch.text);
    const size_t start = group.size();
    if (order.last_resort != LastResort::none) append_terminated(key, group);
    if (order.reverse_last_resort) group.invert_from(start);
  }
  append_terminated(group.view(), scratch.head);
}

// False for a blank line, which has no rank and is left out.
bool Encoder::append_rank(const Record& record, Scratch& scratch) const {
  if (!format->read_number(record, scratch.number)) return false;
  const size_t start = scratch.head.size();
  append_decimal(scratch.number.value(), scratch.head);
  if (rank == Rank::largest) scratch.head.invert_from(start);
  return true;
}

}  // namespace streamsort
