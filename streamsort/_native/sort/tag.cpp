#include "sort/tag.h"

#include "formats/rows/packed.h"
#include "keys/layout.h"

namespace streamsort {

void Tag::append(std::span<const Column> columns, std::span<const Value> values, uint64_t arrival,
                 Bytes& out, Bytes& scratch) const {
  scratch.clear();
  for (size_t i = 0; i < column_count; ++i) {
    if (columns[i].merges_spellings() && !values[i].cell.text.empty()) {
      columns[i].append_identity(values[i], scratch);
    } else {
      append_terminated(values[i].cell.text, scratch);
    }
  }
  if (column_count > 0) append_terminated(scratch.view(), out);
  if (has_arrival) store(out.extend(sizeof arrival), __builtin_bswap64(arrival));
  for (const Value& value : values.first(column_count)) append_packed(value.cell, out);
}

Block Tag::as_keys(const Block& block) const {
  Block keyed(block.view().size());
  block.for_each([&](const Frame& frame) {
    const PaddedView kept = frame.contents().after(frame.key_size);
    const size_t group_size = column_count > 0 ? find_in(kept, 0, '\0') + 1 : 0;
    const size_t key_size = group_size + (has_arrival ? sizeof(uint64_t) : 0);
    for (uint32_t copy = 0; copy < frame.copies; ++copy) {
      Bytes& out = keyed.open_frame();
      const size_t start = out.size();
      copy_padded(out.extend(kept.size()), kept);
      keyed.close_frame(start + key_size, start + frame.data_start - frame.key_size);
    }
  });
  return keyed;
}

std::vector<Tag::Group> Tag::groups_in(const Block& block) const {
  std::vector<Group> groups;
  block.for_each([&](const Frame& frame) {
    const View key = group_of(frame.key());
    if (groups.empty() || groups.back().key != key) {
      // Only the size of the last group is known ahead, and often it is the only one.
      const bool is_last = key == group_of(block.last().key());
      Group group{std::string(key), {}, Block(is_last ? end_of(block.view()) - frame.start : 0)};
      const char* at = end_of(frame.key());
      for (size_t i = 0; i < column_count; ++i) group.spellings.emplace_back(take_packed(at).text);
      groups.push_back(std::move(group));
    }
    groups.back().rows.add(frame, frame.copies);
  });
  return groups;
}

}  // namespace streamsort
