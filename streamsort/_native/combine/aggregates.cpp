#include "combine/aggregates.h"

#include "base/square_root.h"

namespace streamsort {
namespace {

using Result = std::optional<Decimal>;

Result count(const Facts& facts) { return Decimal(facts.count, 0); }
Result distinct(const Facts& facts) { return Decimal(facts.different, 0); }
Result sum(const Facts& facts) { return facts.count == 0 ? Result() : facts.sum; }
Result percentile(const Facts& facts) { return facts.count == 0 ? Result() : facts.percentile; }

Result mean(const Facts& facts) {
  if (facts.count == 0) return {};
  return facts.sum.divided(facts.count, Decimal::kRoundedDigits);
}

// The terms are exact, so nothing is lost where they nearly cancel.
Result stddev(const Facts& facts) {
  if (facts.count < 2) return {};
  const Decimal count(facts.count, 0);
  return root_of_quotient(count * facts.squares - facts.sum * facts.sum,
                          count * Decimal(facts.count - 1, 0), Decimal::kRoundedDigits);
}

constexpr unsigned kForSum = kNeedsCount | kNeedsSum;
constexpr unsigned kForPercentile = kNeedsCount | kNeedsPercentile;

// In the order in which help and errors name them.
constexpr Aggregate kList[] = {
    {.name = "count",
     .summary = "the rows, or with a column its values",
     .needs = kNeedsCount,
     .compute = count},
    {.name = "distinct",
     .summary = "the number of different values",
     .needs = kNeedsDifferent,
     .compute = distinct,
     .doubts_markers = false},
    {.name = "sum", .summary = "the exact sum", .needs = kForSum, .compute = sum},
    {.name = "mean", .summary = "the mean", .needs = kForSum, .compute = mean},
    {.name = "stddev",
     .summary = "the sample standard deviation",
     .needs = kForSum | kNeedsSquares,
     .compute = stddev},
    {.name = "min", .summary = "the least value, as written", .pick = Pick::least},
    {.name = "max", .summary = "the greatest value, as written", .pick = Pick::greatest},
    {.name = "first",
     .summary = "the value that came first",
     .pick = Pick::first,
     .doubts_markers = false},
    {.name = "last",
     .summary = "the value that came last",
     .pick = Pick::last,
     .doubts_markers = false},
    {.name = "median",
     .summary = "the exact median; p95 and p99.9 are other percentiles",
     .needs = kForPercentile,
     .compute = percentile},
};

}  // namespace

const std::span<const Aggregate> kAggregates = kList;

}  // namespace streamsort
