// A table's list of aggregates as a combiner: the frames that a row becomes, and how two combine.
//
// Each row gives a group frame, which holds what has a bounded size:
//
//   key:  the group       data:  each StoredPick, the totals
//
// A median, or a count of different values, needs the values themselves. Each of those is a value
// frame, so the sort puts them in order behind their group, and no group has to fit in memory.
//
//   key:  the group, the number of a listing, the value       data:  none; `copies` counts it
#pragma once

#include "base/block.h"
#include "combine/absorber.h"
#include "combine/picks.h"
#include "combine/terms.h"
#include "combine/totals.h"

namespace streamsort {

class Aggregation final : public Absorber {
 public:
  static constexpr size_t kMostCalls = 250;  // a listing's number is one byte

  // An aggregate as the user wrote it.
  struct Call {
    const Aggregate* aggregate;
    size_t column = kNone;  // with none, it counts rows
    Decimal fraction = {};  // for a percentile, from 0 to 1

    // Where the facts that it needs are, in the lists below. Calls share them where they can.
    TotalsLayout::Places places = {};
    size_t pick = kNone;
    size_t listing = kNone;
  };

  struct Picked {
    size_t column;
    Pick pick;
    Column order;
  };

  struct Listing {
    enum class For { distinct, percentiles };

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

  TotalsLayout totals;
  std::vector<Picked> picked;
  std::vector<size_t> spellings;  // for each key, the pick that has its first spelling, or kNone
  std::vector<Listing> listings;

 private:
  size_t add_pick(size_t column, Pick pick);
  void append_totals(std::span<const Value> values, Bytes& out) const;
  void append_wide_totals(std::span<const Value> values, Bytes& out) const;
};

inline uint64_t count_of(size_t column, std::span<const Value> values) {
  return column == kNone || !values[column].is_missing() ? 1 : 0;
}

// The shortcut for a row of narrow numbers.
[[gnu::always_inline]] inline void Aggregation::append_totals(std::span<const Value> values,
                                                              Bytes& out) const {
  char* at = out.extend(totals.fixed_size);
  for (const size_t column : totals.counted) {
    store(at, count_of(column, values));
    at += sizeof(uint64_t);
  }
  auto* term = reinterpret_cast<NarrowTally*>(at);
  for (const auto& [column, fact] : totals.tallied) {
    if (values[column].is_missing()) {
      *term = {};
    } else if (!set_narrow_term(fact, values[column].number, *term)) {
      out.truncate(out.size() - totals.fixed_size);
      append_wide_totals(values, out);
      return;
    }
    ++term;
  }
}

[[gnu::always_inline]] inline void Aggregation::add_row(std::span<const Value> values,
                                                        uint64_t arrival, Block& block) const {
  Bytes& out = block.open_frame();
  const size_t group_start = out.size();
  for (size_t key = 0; key < key_count; ++key) columns[key].append_identity(values[key], out);
  const size_t key_end = out.size();
  for (const Picked& each : picked) {
    StoredPick::append(each.pick, each.order, values[each.column], arrival, out);
  }
  append_totals(values, out);
  const size_t group_size = key_end - group_start;
  const size_t data_size = out.size() - key_end;
  block.close_frame(key_end);

  const size_t group_at = out.size() - data_size - group_size;  // a long header moves it
  for (size_t number = 0; number < listings.size(); ++number) {
    const Listing& listing = listings[number];
    const Value& value = values[listing.column];
    if (value.is_missing()) continue;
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
