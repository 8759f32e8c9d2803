#include "combine/aggregation.h"

namespace streamsort {

using For = Aggregation::Listing::For;

Aggregation::Aggregation(std::vector<Column> all_columns, size_t keys, std::vector<Call> all_calls)
    : columns(std::move(all_columns)), key_count(keys), calls(std::move(all_calls)) {
  if (calls.size() > kMostCalls) throw std::invalid_argument("too many aggregates");
  for (size_t key = 0; key < key_count; ++key) {
    spellings.push_back(columns.at(key).merges_spellings() ? add_pick(key, Pick::first) : kNone);
  }
  for (Call& call : calls) {
    const Aggregate& aggregate = *call.aggregate;
    if (aggregate.pick != Pick::none) {
      call.pick = add_pick(call.column, aggregate.pick);
      continue;
    }
    call.places = totals.add(aggregate, call.column);
    if ((aggregate.needs & kNeedsDifferent) != 0) {
      call.listing = find_or_add(listings, {call.column, For::distinct});
    } else if ((aggregate.needs & kNeedsPercentile) != 0) {
      call.listing = find_or_add(listings, {call.column, For::percentiles});
    }
  }
}

void Aggregation::append_wide_totals(std::span<const Value> values, Bytes& out) const {
  Totals row(totals);
  for (size_t i = 0; i < row.counts.size(); ++i)
    row.counts[i] = count_of(totals.counted[i], values);
  for (size_t i = 0; i < row.tallies.size(); ++i) {
    const Value& value = values[totals.tallied[i].column];
    if (!value.is_missing()) row.set_term(i, tally_of(value.number));
  }
  row.append_stored(out);
}

size_t Aggregation::add_pick(size_t column, Pick pick) {
  Column order = columns.at(column);
  if (pick == Pick::greatest) order.reverse = !order.reverse;
  picked.push_back({column, pick, order});
  return picked.size() - 1;
}

bool Aggregation::absorb(const Frame& held, const Frame& next) const {
  if (next.data().empty()) {
    const uint32_t copies = held.copies + next.copies;
    if (copies > Frame::kMaxCopies) return false;
    writable(held.start)[Frame::kCopiesAt] = static_cast<char>(copies);
    return true;
  }
  if (held.copies != 1 || next.copies != 1) return false;

  // Picks go first, since it does no harm if `next` wins one and is then declined.
  char* held_at = writable(held.data().data());
  const char* next_at = next.data().data();
  for (size_t i = 0; i < picked.size(); ++i) {
    const StoredPick best(held_at);
    const StoredPick rival(next_at);
    if (rival.beats(best) && !rival.overwrite(best, held_at)) return false;
    held_at += best.whole().size();
    next_at += rival.whole().size();
  }
  return totals.absorb(writable(end_of(held.data())) - totals.fixed_size,
                       end_of(next.data()) - totals.fixed_size);
}

}  // namespace streamsort
