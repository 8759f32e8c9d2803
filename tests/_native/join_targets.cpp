// The fuzzer's target for joins. The hash table is held against the merge.
#include "formats/csv.h"
#include "join/hash_join.h"
#include "join/joined_reader.h"
#include "join/merge_join.h"
#include "sort/map_buffer.h"
#include "sort/row_encoder.h"
#include "trial.h"

namespace streamsort {
namespace {

constexpr size_t kRoom = 1 << 22;
constexpr size_t kLongestSide = 300;  // so that every pair of rows fits
const Dialect kCsv{",", '\n', Quotes::doubled};

SharedBlock side_of(View text, bool is_right, const std::vector<Column>& keys) {
  text = text.substr(0, kLongestSide);
  const Bytes chunk = padded(text.substr(0, csv_format(kCsv, ",", 1)->measure(text).size));
  RowEncoder encoder{.columns = keys, .key_count = keys.size(), .skips_bad_rows = true};
  encoder.columns.push_back({.cell = 2});
  encoder.side = {.is_right = is_right, .doubts_markers = std::vector(keys.size(), true)};
  const auto reader = delimited_reader({kCsv, {0, 1, 2}, 1, 3});
  return std::make_shared<Block>(encoder.encode(*reader, chunk.view(), 1, kRoom).block);
}

template <class Join>
void add_rows(Join join, size_t size, MapBuffer& joined) {
  while (const auto block = join.next(size)) joined.add(*block, 0);
}

Block sorted(MapBuffer& buffer) {
  buffer.sort(kRadix);
  return buffer.size() == 0 ? Block(0) : buffer.gather(0, kRoom).first;
}

Block by_hashing(const Pairing& pairing, const SharedBlock& left, const Block& right, size_t size) {
  RightTable table(pairing, kRoom);
  require(table.add(right) && table.index(), "the right side fits");
  MapBuffer joined(kRoom, nullptr);
  add_rows(Probe(table, left), size, joined);
  if (pairing.keeps_right()) joined.add(table.unmatched_from(0, kRoom).first, 0);
  return sorted(joined);
}

Block by_merging(const Pairing& pairing, const Block& left, const Block& right, size_t size) {
  MapBuffer both(kRoom, nullptr), joined(kRoom, nullptr);
  both.add(right, 0);
  both.add(left, 0);
  both.sort(kRadix);
  auto open = std::make_shared<OpenKey>();
  for (size_t entry = 0; entry < both.size();) {
    auto [frames, next] = both.gather(entry, size);
    const auto block = std::make_shared<Block>(std::move(frames));
    add_rows(MergeJoin(pairing, open, block), size, joined);
    open = OpenKey::after(open, *block, pairing);
    entry = next;
  }
  add_rows(MergeJoin(pairing, open, nullptr), size, joined);
  return sorted(joined);
}

}  // namespace

// The input is the left side, a bar, and the right side.
void joins(Trial& trial) {
  using enum Pairing::Kind;
  const Pairing pairing{trial.one_of({inner, left, right, full, semi, anti}),
                        trial.one_of({Pairing::SortKey::key, Pairing::SortKey::arrival})};
  std::vector<Column> keys(1 + trial.below(2));
  for (size_t cell = 0; cell < keys.size(); ++cell) {
    using Reading = Column::Reading;
    keys[cell].cell = cell;
    keys[cell].reading = trial.one_of({Reading::any, Reading::number, Reading::text});
    keys[cell].fold_case = keys[cell].reading == Reading::text && trial.flag();
    keys[cell].reverse = trial.flag();
  }
  const size_t size = 1 + trial.below(200);
  const auto lefts = side_of(take_while(trial.input, [](char c) { return c != '|'; }), false, keys);
  take(trial.input, '|');
  const auto rights = side_of(trial.input, true, keys);

  const Block joined = by_merging(pairing, *lefts, *rights, size);
  require(by_hashing(pairing, lefts, *rights, size).view() == joined.view(), "both ways agree");
  const auto reader = joined_reader({1, pairing.only_filters() ? std::nullopt : std::optional(1)});
  const RowEncoder encoder{.columns = {{.cell = 0}}, .writer = packed_writer()};
  trial.note(encoder.encode(*reader, joined.view(), 0, kRoom).block.view());
}

}  // namespace streamsort
