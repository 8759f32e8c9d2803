#include "encoder.h"

#include "collation.h"

namespace streamsort {

std::pair<Block, size_t> Encoder::encode(View chunk, size_t block_size) const {
  Block block(block_size);
  Scratch scratch;
  const size_t used = format->for_each(chunk, [&](const Record& record) {
    if (!block.empty() && block.weight() + record.whole.size() > block_size) return false;
    add(record, scratch, block);
    return true;
  });
  return {std::move(block), used};
}

void Encoder::add(const Record& record, Scratch& scratch, Block& block) const {
  Bytes& head = scratch.head;
  head.clear();
  if (partitioner) append_partition(partitioner->partition(record.key), head);
  if (grouping) append_group(record.key, scratch);
  if (rank != Rank::none) {
    if (!format->read_number(record, scratch.number)) return;
    const size_t start = head.size();
    append_decimal(scratch.number.value(), head);
    if (rank == Rank::largest) head.invert_from(start);
  }
  if (!order.fields.empty())
    order.append_fields(record.key, order.fields.size(), head, scratch.text);
  const View data = operation ? record.key : record.whole;
  const size_t overlap = order.append_last_resort(record, data, head);
  if (!operation) {
    block.add(head.view(), overlap, data);
  } else if (read_tally(record, scratch.number)) {
    block.add(head.view(), overlap, data, scratch.number.stored(scratch.text));
  }
}

bool Encoder::read_tally(const Record& record, Tally& tally) const {
  if (operation == Operation::count) {
    tally.set(int64_t{1});
    return true;
  }
  if (operation == Operation::mean) {
    const auto text = format->read_string(record.value);
    if (text && tally.parse_partial_mean(*text)) return true;
  }
  return format->read_number(record, tally);
}

void Encoder::append_group(View key, Scratch& scratch) const {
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

}  // namespace streamsort
