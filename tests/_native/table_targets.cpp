// The fuzzer's targets for tables. Each shortcut is held against a plain path.
#include "base/square_root.h"
#include "formats/csv.h"
#include "formats/rows/json_strings.h"
#include "formats/text.h"
#include "merge/group_fold.h"
#include "sort/map_buffer.h"
#include "sort/row_encoder.h"
#include "trial.h"

namespace streamsort {
namespace {

constexpr size_t kCells = 3;
constexpr size_t kBlockSize = 64 << 10;
constexpr size_t kBufferSize = 1 << 20;

using Reading = Column::Reading;

DecimalMark any_mark(Trial& trial) {
  return trial.one_of({DecimalMark::unstated, DecimalMark::point, DecimalMark::comma});
}

Column any_column(bool has_types, Trial& trial) {
  Column column{.cell = trial.below(kCells), .has_types = has_types};
  column.reading = trial.one_of(
      {Reading::any, Reading::any, Reading::number, Reading::text, Reading::time, Reading::hour});
  column.reverse = trial.flag();
  column.fold_case = column.reading == Reading::text && trial.flag();
  column.is_version = column.reading == Reading::text && trial.flag();
  column.decimal_mark = any_mark(trial);
  return column;
}

// Two keys and two aggregates, one of them of numbers.
RowEncoder any_encoder(bool has_types, Trial& trial) {
  RowEncoder encoder{.columns = {}, .key_count = 2, .watched = {0, 2}, .skips_bad_rows = true};
  for (int i = 0; i < 3; ++i) encoder.columns.push_back(any_column(has_types, trial));
  encoder.columns.push_back({.cell = trial.below(kCells), .reading = Reading::number});
  std::vector<Aggregation::Call> calls;
  for (int i = 0; i < 2; ++i) {
    const Aggregate& aggregate = kAggregates[trial.below(kAggregates.size())];
    calls.push_back(
        {&aggregate, aggregate.needs_numbers() ? 3u : 2u, Decimal(trial.below(101), 2)});
  }
  encoder.aggregation = std::make_shared<Aggregation>(encoder.columns, 2, calls);
  return encoder;
}

std::string results_of(const Block& block, const RowEncoder& encoder, bool absorbs, Rank rank) {
  MapBuffer buffer(kBufferSize, absorbs ? encoder.aggregation : nullptr);
  require(buffer.add(block, 0) == block.view().size(), "the frames fit");
  buffer.sort(kRadix);
  const auto style = rank == Rank::none ? RowWriter::Style::jsonl : RowWriter::Style::csv;
  const RowWriter writer{style, ',', {"a", "b", "c", "d"}, DecimalMark::comma, true};
  GroupFold fold(encoder.aggregation, writer, 1, rank, kBlockSize);
  std::string results;
  for (const Block& rows : fold.feed(buffer.gather(0, kBufferSize).first)) results += rows.view();
  for (const Block& rows : fold.finish()) results += rows.view();
  return results;
}

// The whole rows that start the input, sorted and then summed up.
void query(const Format& format, const RowReader& reader, RowEncoder encoder, Trial& trial) {
  const Rank rank = trial.one_of({Rank::none, Rank::largest});
  const Bytes chunk = padded(trial.input.substr(0, format.measure(trial.input).size));
  const auto encoded = encoder.encode(reader, chunk.view(), 0, kBlockSize);
  const std::string results = results_of(encoded.block, encoder, true, rank);
  require(results == results_of(encoded.block, encoder, false, rank), "absorbing changes nothing");
  trial.note(results);

  encoder.aggregation = nullptr;
  const auto rows = encoder.encode(reader, chunk.view(), 0, kBlockSize);
  require(render(rows.block).size() <= rows.used, "no row is made up");
  trial.note(rows.block.view());
}

// One row's fields, a byte at a time.
std::vector<std::string> plain_fields(View row, bool has_quotes) {
  while (!row.empty() && is_line_end(row.back())) row.remove_suffix(1);
  std::vector<std::string> fields;
  do {
    std::string& field = fields.emplace_back();
    while (has_quotes && take(row, '"')) {
      field += take_while(row, [](char c) { return c != '"'; });
      take(row, '"');
      if (row.starts_with('"')) field += '"';
    }
    field += take_while(row, [](char c) { return c != ','; });
  } while (take(row, ','));
  return fields;
}

void check_cells(const Format& format, const RowReader& reader, bool has_quotes, View input) {
  const Bytes chunk = padded(input.substr(0, format.measure(input).size));
  Row row(kCells, chunk.view());
  format.for_all(chunk.view(), [&](const Record& record) {
    const auto fields = plain_fields(record.whole, has_quotes);
    try {
      const size_t offset = record.whole.data() - chunk.data();
      if (reader.read(chunk.view().after(offset), row) == Row::Kind::data) {
        for (size_t cell = 0; cell < kCells; ++cell) {
          require(row.cells[cell].text == fields.at(cell), "a cell holds its field");
        }
      }
    } catch (const BadRecord&) {
      require(fields.size() != kCells ||
                  (record.whole.ends_with('\r') && record.whole.find('\n') != View::npos),
              "a good row is read");
    }
    require(row.whole == record.whole, "a row ends where its record does");
  });
}

std::shared_ptr<Format> lines_ending_in(char terminator) {
  return text_format(terminator, LineEnds::exact, "", 1);
}

int sign_of(int comparison) { return std::clamp(comparison, -1, 1); }

}  // namespace

void delimited_rows(Trial& trial) {
  const char terminator = trial.one_of({'\n', '\r'});
  const bool has_quotes = trial.flag();
  const auto format = has_quotes ? csv_format(",", terminator, "", 1) : lines_ending_in(terminator);
  const auto reader = delimited_reader({',', terminator, has_quotes, {0, 1, 2}, "a,b,c", kCells});
  const RowEncoder encoder = any_encoder(false, trial);
  check_cells(*format, *reader, has_quotes, trial.input);
  query(*format, *reader, encoder, trial);
}

void json_rows(Trial& trial) {
  const char terminator = trial.one_of({'\n', '\r'});
  const auto reader = json_reader(terminator, {"a", "a.b", "b.0"});
  query(*lines_ending_in(terminator), *reader, any_encoder(true, trial), trial);

  // Whatever is written as a string is read as one.
  Bytes line = padded("{\"a\":");
  append_json_string(trial.input, line);
  line.push('}');
  line.push(terminator);
  Row row(kCells, line.view());
  require_no_refusal([&] { reader->read(line.view(), row); }, "a string is accepted");
  const bool may_have_pairs = trial.input.find('\xed') != View::npos;
  require(may_have_pairs || row.cells[0].text == trial.input, "a string reads back");
}

void log_rows(Trial& trial) {
  std::vector<size_t> fields;
  while (fields.size() < kCells) fields.push_back(trial.below(std::size(kLogFields)));
  const RowEncoder encoder = any_encoder(false, trial);
  // Few random lines would get past the start of an entry.
  std::string input(trial.one_of({"", "h - - [", "h - u [01/May/2020:01:02:03 +0000] \""}));
  input += trial.input;
  trial.input = input;
  query(*lines_ending_in('\n'), *log_reader('\n', fields), encoder, trial);
}

// The input is two numbers, with a line end between them.
void numbers_in_cells(Trial& trial) {
  const DecimalMark mark = any_mark(trial);
  const bool reverse = trial.flag();
  const View first = take_while(trial.input, [](char c) { return c != '\n'; });
  std::vector<Decimal> values;
  std::vector<std::string> keys;
  for (const View text : {first, trial.input}) {
    trial.note(std::to_string(static_cast<int>(likeness_of(text))));
    const Bytes cell = padded(text);
    Bytes scratch, plain_scratch, key, plain_key, spelling;
    Number number, plain;
    const bool is_number = read_number(cell.view(), mark, scratch, number);
    require(is_number == read_any_number(text, mark, plain_scratch, plain), "shortcuts agree");
    if (!is_number) return;
    append_spelt_number(number, cell.view(), reverse, key);
    append_spelt_number(plain, cell.view(), reverse, plain_key);
    require(key.view() == plain_key.view(), "a shortcut gives the same key");
    View rest = key.view();
    take_number(rest, reverse, spelling);
    require(rest.empty() && spelling.view() == text, "a key gives back its spelling");

    spelling.clear();
    append_plain(number, spelling);
    values.push_back(*Decimal::parse(spelling.view()));
    keys.emplace_back(key.view());
    if (NarrowSum::digits_in(number) <= NarrowSum::kMaxDigits) {
      require(NarrowSum::of(number).value().compare(values.back()) == 0, "a term is its number");
    }
  }
  const int by_value = values[0].compare(values[1]);
  const int expected = by_value != 0 ? by_value : sign_of(first.compare(trial.input));
  require(sign_of(keys[0].compare(keys[1])) == (reverse ? -expected : expected), "keys compare");

  if (values[1].zero() || values[0].digits().size() + values[1].digits().size() > 100) return;
  const Decimal divisor = values[1] * values[1];
  const Decimal root = root_of_quotient(values[0] * values[0] * divisor, divisor, 17);
  require(root.compare((values[0].negative() ? -values[0] : values[0]).divided(1, 17)) == 0,
          "the root of a square is rounded as a quotient is");
}

// The input is a pattern, a line end and a time.
void times_in_cells(Trial& trial) {
  const View pattern = take_while(trial.input, [](char c) { return c != '\n'; });
  const auto time = pattern.empty() ? read_time(trial.input) : read_time(trial.input, pattern);
  if (!time) return;
  Bytes hour;
  time->append_period(View("YYYY-MM-DDTHH").size(), hour);
  const auto again = read_time(hour.view());
  require(again.has_value(), "a period is a time");
  const int64_t within_hour = time->minute * 60 + time->second - time->offset_seconds;
  require(again->seconds_since_1970() + within_hour == time->seconds_since_1970(), "times agree");
  trial.note(hour.view());
}

}  // namespace streamsort
