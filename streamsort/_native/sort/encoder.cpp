#include "sort/encoder.h"

#include "formats/lines.h"
#include "keys/layout.h"
#include "keys/numerals.h"

namespace streamsort {

std::pair<Block, size_t> Encoder::encode(PaddedView chunk, size_t block_size) const {
  Block block(block_size);
  Scratch scratch(*this);
#ifdef __SSE2__
  if (const std::optional<PlainLines> lines = format->plain_lines();
      lines && ends_with_line(*lines)) {
    const size_t used = encode_lines(chunk, *lines, block_size, scratch, block);
    return {std::move(block), used};
  }
#endif
  const size_t used = format->for_each(chunk, [&](const Record& record) {
    if (!block.empty() && block.weight() + record.whole.size() > block_size) return false;
    add(record, chunk, scratch, block);
    return true;
  });
  return {std::move(block), used};
}

// Whether a key is any key fields and then the line as it is, if that holds no control byte.
bool Encoder::ends_with_line(PlainLines lines) const {
  if (partitioner || grouping || rank != Rank::none || aggregate || skips_empty_rows) return false;
  if (order.reverse_last_resort) return false;
  if (lines.key_is_line) return order.last_resort == LastResort::key;
  return order.last_resort == LastResort::key_then_line && order.tab_fields > 0 &&
         order.fields.empty();
}

#ifdef __SSE2__
// The commonest sorts. Each frame is the one that `add` would make.
size_t Encoder::encode_lines(PaddedView chunk, PlainLines lines, size_t block_size,
                             Scratch& scratch, Block& block) const {
  const bool minds_controls = lines.may_end_in_cr || !lines.key_is_line;
  const bool has_fields = !order.fields.empty();
  const auto visit = [&](PaddedView whole, size_t first_control) __attribute__((always_inline)) {
    if (block.weight() + whole.size() > block_size && !block.empty()) return false;
    size_t size = whole.size() - 1;
    if (lines.may_end_in_cr && first_control + 1 == size && whole[first_control] == '\r') --size;
    if (minds_controls && first_control < size) [[unlikely]] {
      Record record;
      format->read(whole, record);
      add(record, chunk, scratch, block);
    } else if (has_fields) {
      order.append_fields(Key::as_written(whole.first(size)), order.fields.size(),
                          block.open_frame(), scratch.text);
      block.close_frame_with(size, whole);
    } else {
      block.add({}, size, whole);
    }
    return true;
  };
  return for_each_line(chunk, lines.terminator, visit);
}
#endif

void Encoder::add(const Record& record, PaddedView chunk, Scratch& scratch, Block& block) const {
  if (skips_empty_rows && format->is_empty(record)) return;
  const PaddedView written = chunk.part(record.key);
  const PaddedView line = chunk.part(record.line);
  const Key key = key_of(record, written, scratch.unquoted);
  Bytes& head = scratch.head;
  head.clear();
  if (partitioner) append_partition(partitioner->partition(key.outline), head);
  if (grouping) append_group(record, written, key, scratch);
  if (rank != Rank::none && !append_rank(record, scratch)) return;
  if (!order.fields.empty()) order.append_fields(key, order.fields.size(), head, scratch.text);

  const PaddedView data = aggregate ? written : chunk.part(record.whole);
  size_t overlap = 0;
  if (record.has_quotes) {
    append_unquoted_last_resort(key, line.after(written.size()), scratch);
  } else {
    overlap = order.append_last_resort(written, line, data, head);
  }
  if (!aggregate) {
    block.add(head.view(), overlap, data);
  } else if (scratch.totals->read(*format, record)) {
    block.add(head.view(), overlap, data, scratch.totals->stored(scratch.text));
  }
}

inline Key Encoder::key_of(const Record& record, PaddedView written, Bytes& scratch) const {
  return record.has_quotes ? format->unquote(written, scratch) : Key::as_written(written);
}

// The record does not hold these bytes as they are, so the head gets them all.
void Encoder::append_unquoted_last_resort(const Key& key, PaddedView rest, Scratch& scratch) const {
  scratch.line.assign(key.identity);
  if (order.last_resort == LastResort::key_then_line) {
    scratch.line.append(format->unquote(rest, scratch.text).text);
  }
  const PaddedView line = scratch.line.view();
  const PaddedView identity = line.first(key.identity.size());
  const size_t overlap = order.append_last_resort(identity, line, line, scratch.head);
  scratch.head.append(line.first(overlap));
}

// Groups sort as their fields do. Encoding them once more leaves one zero byte, to end the group.
void Encoder::append_group(const Record& record, PaddedView written, Key key,
                           Scratch& scratch) const {
  Bytes& group = scratch.group;
  group.clear();
  if (grouping->by == Grouping::By::order_fields) {
    order.append_fields(key, grouping->count, group, scratch.text);
  } else if (grouping->by != Grouping::By::nothing) {
    if (grouping->by == Grouping::By::key_fields) {
      const PaddedView leading = format->leading_fields(written, grouping->count, scratch.fields);
      key = key_of(record, leading, scratch.line);
    }
    order.append_fields(key, order.fields.size(), group, scratch.text);
    const size_t start = group.size();
    if (order.last_resort != LastResort::none) append_terminated(key.identity, group);
    if (order.reverse_last_resort) group.invert_from(start);
  }
  append_terminated(group.view(), scratch.head);
}

// False for a blank line, which has no rank and is left out.
bool Encoder::append_rank(const Record& record, Scratch& scratch) const {
  if (!format->read_number(record, scratch.number)) return false;
  const size_t start = scratch.head.size();
  scratch.text.clear();
  scratch.number.append_plain(scratch.text);
  View digits = scratch.text.view();
  append_numeral(take_numeral(digits), scratch.head);
  if (rank == Rank::largest) scratch.head.invert_from(start);
  return true;
}

}  // namespace streamsort
