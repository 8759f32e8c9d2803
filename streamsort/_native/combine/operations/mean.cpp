// The mean of a key's values: their exact sum, divided once at the end. A mean of means would be
// wrong, so a partial result is the string `sum=3;n=4`, which is also accepted as a value.
#include <charconv>

#include "combine/operation.h"

namespace streamsort {
namespace {

constexpr View kSumLabel = "sum=";
constexpr View kCountLabel = ";n=";

// With this many digits, rounding again to a double is as good as rounding once.
constexpr size_t kDigitsBeforeFloat = 800;

// False if the text has another form.
bool parse_partial(View text, Tally& tally) {
  text = trimmed(text);
  if (!take(text, kSumLabel)) return false;
  const size_t sum_size = text.find(kCountLabel);
  if (sum_size == View::npos) return false;
  uint64_t count = 0;
  const char* digits = text.data() + sum_size + kCountLabel.size();
  if (std::from_chars(digits, end_of(text), count).ptr != end_of(text) || count == 0) return false;
  tally.parse(text.substr(0, sum_size));
  tally.set_count(count);
  return true;
}

bool read(const Format& format, const Record& record, std::span<Tally> tallies) {
  const auto text = format.read_string(record.value);
  if (text && parse_partial(*text, tallies[0])) return true;
  return read_value(format, record, tallies);
}

void write(std::span<const Tally> totals, Results& results) {
  const bool as_float = results.format().has_floats();
  const size_t digits = as_float ? kDigitsBeforeFloat : Decimal::kRoundedDigits;
  Tally mean;
  mean.set(totals[0].value().divided(totals[0].count(), digits), as_float);
  results.add_number(mean);
}

void write_partial(std::span<const Tally> totals, Results& results) {
  std::string text(kSumLabel);
  text += totals[0].value().plain();
  text += kCountLabel;
  text += std::to_string(totals[0].count());
  results.add_string(text);
}

}  // namespace

const Operation kMean = {
    .name = "mean",
    .summary = "the mean of the values",
    .accumulators = {&kAdd},
    .recombine = Recombine::partial_form,
    .read = read,
    .write = write,
    .write_partial = write_partial,
};

}  // namespace streamsort
