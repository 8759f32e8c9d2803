// A table's list of aggregates as a combiner: the frames that a row becomes, and how two combine.
//
// Each row gives a group frame, which holds what has a bounded size:
//
//   key:  the group       data:  each count, each NarrowSum, each StoredPick
//
// A median, or a count of different values, needs the values themselves. Each of those is a value
// frame, so the sort puts them in order behind their group, and no group has to fit in memory. A
// number that is too long for a NarrowSum travels in the same way.
//
//   key:  the group, the number of a listing, the value       data:  none; `copies` counts it
#pragma once

#include "base/block.h"
#include "combine/absorber.h"
#include "combine/picks.h"
#include "combine/sum.h"

namespace streamsort {

class Aggregation final : public Absorber {
 public:
  static constexpr size_t kNone = SIZE_MAX;
  static constexpr size_t kMostCalls = 250;  // a listing's number is one byte

  // An aggregate as the user wrote it.
  struct Call {
    const Aggregate* aggregate;
    size_t column = kNone;  // with none, it counts rows
    Decimal fraction = {};  // for a percentile, from 0 to 1

    // Where the facts that it needs are, in the lists below. Calls share them where they can.
    size_t count = kNone;
    size_t sum = kNone;  // with any squares next
    size_t pick = kNone;
    size_t listing = kNone;
  };

  struct Summed {
    size_t column;
    bool has_squares;
    size_t listing;  // of its long numbers
    size_t sum;
  };

  struct Picked {
    size_t column;
    Pick pick;
    Column order;
  };

  struct Listing {
    enum class For { distinct, percentiles, sum, sum_and_squares };

    bool operator==(const Listing&) const = default;

    size_t column;
    For purpose;
  };

  // The first `key_count` columns make the group.
  Aggregation(std::vector<Column> columns, size_t key_count, std::vector<Call> calls);

  // Adds a row's frames. There is a value for each column.
  void add_row(std::span<const Value> values, uint64_t arrival, Block& block) const;
  bool absorb(const Frame& held, const Frame& next) const override;

  const std::vector<Column> columns;
  const size_t key_count;
  std::vector<Call> calls;

  std::vector<size_t> counted;  // columns, or kNone for the rows
  std::vector<Summed> summed;
  size_t sum_count = 0;
  std::vector<Picked> picked;
  std::vector<size_t> spellings;  // for each key, the pick that has its first spelling, or kNone
  std::vector<Listing> listings;

 private:
  size_t add_sum(size_t column, bool has_squares);
  size_t add_pick(size_t column, Pick pick);
  bool is_listed(const Listing& listing, const Value& value) const;
};

inline bool is_narrow(const Value& value, bool has_squares) {
  return NarrowSum::digits_in(value.number) <= NarrowSum::kMaxDigits / (has_squares ? 2 : 1);
}

inline bool Aggregation::is_listed(const Listing& listing, const Value& value) const {
  if (value.is_missing()) return false;
  if (listing.purpose == Listing::For::distinct || listing.purpose == Listing::For::percentiles)
    return true;
  return !is_narrow(value, listing.purpose == Listing::For::sum_and_squares);
}

[[gnu::always_inline]] inline void Aggregation::add_row(std::span<const Value> values,
                                                        uint64_t arrival, Block& block) const {
  Bytes& out = block.open_frame();
  const size_t group_start = out.size();
  for (size_t key = 0; key < key_count; ++key) columns[key].append_identity(values[key], out);
  const size_t key_end = out.size();
  char* at = out.extend(counted.size() * sizeof(uint64_t) + sum_count * sizeof(NarrowSum));
  for (const size_t column : counted) {
    store<uint64_t>(at, column == kNone || !values[column].is_missing() ? 1 : 0);
    at += sizeof(uint64_t);
  }
  auto* const sums = reinterpret_cast<NarrowSum*>(at);
  for (const Summed& each : summed) {
    const Value& value = values[each.column];
    const bool is_stored = !value.is_missing() && is_narrow(value, each.has_squares);
    const NarrowSum term = is_stored ? NarrowSum::of(value.number) : NarrowSum();
    sums[each.sum] = term;
    if (each.has_squares) sums[each.sum + 1] = term.squared();
  }
  for (const Picked& each : picked) {
    StoredPick::append(each.pick, each.order, values[each.column], arrival, out);
  }
  const size_t group_size = key_end - group_start;
  const size_t data_size = out.size() - key_end;
  block.close_frame(key_end);

  const size_t group_at = out.size() - data_size - group_size;  // a long header moves it
  for (size_t number = 0; number < listings.size(); ++number) {
    const Listing& listing = listings[number];
    const Value& value = values[listing.column];
    if (!is_listed(listing, value)) continue;
    char* const group = block.open_frame().extend(group_size + 1);
    *copy_padded(group, out.view().after(group_at).first(group_size)) = static_cast<char>(number);
    if (listing.purpose == Listing::For::distinct) {
      columns[listing.column].append_identity(value, out);
    } else {
      append_number(value.number, false, out);
    }
    block.close_frame(out.size());
  }
}

}  // namespace streamsort
