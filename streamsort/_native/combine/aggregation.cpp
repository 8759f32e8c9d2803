#include "combine/aggregation.h"

namespace streamsort {
namespace {

using For = Aggregation::Listing::For;

template <class Item>
size_t find_or_add(std::vector<Item>& items, const Item& item) {
  const size_t index = std::ranges::find(items, item) - items.begin();
  if (index == items.size()) items.push_back(item);
  return index;
}

// All of them or none.
bool add_sums(NarrowSum* totals, const NarrowSum* next, size_t count) {
  for (size_t i = 1; i < count; ++i) {
    if (!NarrowSum(totals[i]).add(next[i])) return false;
  }
  if (count > 0 && !totals[0].add(next[0])) return false;
  for (size_t i = 1; i < count; ++i) totals[i].add(next[i]);
  return true;
}

}  // namespace

Aggregation::Aggregation(std::vector<Column> all_columns, size_t keys, std::vector<Call> all_calls)
    : columns(std::move(all_columns)), key_count(keys), calls(std::move(all_calls)) {
  if (calls.size() > kMostCalls) throw std::invalid_argument("too many aggregates");
  for (size_t key = 0; key < key_count; ++key) {
    spellings.push_back(columns.at(key).merges_spellings() ? add_pick(key, Pick::first) : kNone);
  }
  for (Call& call : calls) {
    const auto needs = [&](Need need) { return (call.aggregate->needs & need) != 0; };
    if (needs(kNeedsCount)) call.count = find_or_add(counted, call.column);
    if (needs(kNeedsSum)) call.sum = add_sum(call.column, needs(kNeedsSquares));
    if (needs(kNeedsDifferent)) call.listing = find_or_add(listings, {call.column, For::distinct});
    if (needs(kNeedsPercentile)) {
      call.listing = find_or_add(listings, {call.column, For::percentiles});
    }
    if (call.aggregate->pick != Pick::none) call.pick = add_pick(call.column, call.aggregate->pick);
  }
}

size_t Aggregation::add_sum(size_t column, bool has_squares) {
  const For purpose = has_squares ? For::sum_and_squares : For::sum;
  const size_t listing = find_or_add(listings, {column, purpose});
  const auto found = std::ranges::find(summed, listing, &Summed::listing);
  if (found != summed.end()) return found->sum;
  summed.push_back({column, has_squares, listing, sum_count});
  sum_count += has_squares ? 2 : 1;
  return summed.back().sum;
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
  char* const totals = writable(held.data().data());
  const char* const terms = next.data().data();
  const size_t sums_at = counted.size() * sizeof(uint64_t);
  const size_t picks_at = sums_at + sum_count * sizeof(NarrowSum);
  char* held_at = totals + picks_at;
  const char* next_at = terms + picks_at;
  for (size_t i = 0; i < picked.size(); ++i) {
    const StoredPick best(held_at);
    const StoredPick rival(next_at);
    if (rival.beats(best) && !rival.overwrite(best, held_at)) return false;
    held_at += best.whole().size();
    next_at += rival.whole().size();
  }
  if (!add_sums(reinterpret_cast<NarrowSum*>(totals + sums_at),
                reinterpret_cast<const NarrowSum*>(terms + sums_at), sum_count)) {
    return false;
  }
  for (size_t at = 0; at < sums_at; at += sizeof(uint64_t)) {
    store(totals + at, load<uint64_t>(totals + at) + load<uint64_t>(terms + at));
  }
  return true;
}

}  // namespace streamsort
