// Tables: their columns, and the encoder of their rows.
#include <nanobind/stl/string.h>

#include "bindings/bindings.h"
#include "sort/row_encoder.h"

namespace streamsort {
namespace {

void bind_columns(nb::module_& m) {
  nb::enum_<DecimalMark>(m, "DecimalMark")
      .value("UNSTATED", DecimalMark::unstated)
      .value("POINT", DecimalMark::point)
      .value("COMMA", DecimalMark::comma);
  nb::enum_<Column::Reading>(m, "Reading")
      .value("ANY", Column::Reading::any)
      .value("NUMBER", Column::Reading::number)
      .value("TEXT", Column::Reading::text)
      .value("TIME", Column::Reading::time)
      .value("YEAR", Column::Reading::year)
      .value("MONTH", Column::Reading::month)
      .value("WEEK", Column::Reading::week)
      .value("DAY", Column::Reading::day)
      .value("HOUR", Column::Reading::hour)
      .value("MINUTE", Column::Reading::minute)
      .value("BIN", Column::Reading::bin);
  nb::class_<Column>(m, "Column")
      .def(
          "__init__",
          [](Column* self, size_t cell, Column::Reading reading, bool reverse, bool fold_case,
             bool is_version, bool skips_markers, bool is_finite, bool is_implied,
             bool allows_words, bool has_types, DecimalMark decimal_mark, View time_format,
             const std::optional<std::vector<nb::bytes>>& missing_words,
             std::pair<int64_t, size_t> bin) {
            new (self) Column{cell,         reading,       reverse,      fold_case,
                              is_version,   skips_markers, is_finite,    is_implied,
                              allows_words, has_types,     decimal_mark, std::string(time_format)};
            self->bin = {bin.first, bin.second};
            if (missing_words) self->missing_words = strings_of(*missing_words);
          },
          "cell"_a, "reading"_a, "reverse"_a, "fold_case"_a, "is_version"_a, "skips_markers"_a,
          "is_finite"_a, "is_implied"_a, "allows_words"_a, "has_types"_a, "decimal_mark"_a,
          "time_format"_a, "missing_words"_a.none(), "bin"_a);
  m.attr("TIME_DIRECTIVES") = std::string(kTimeDirectives);

  nb::enum_<Condition::Test>(m, "Test")
      .value("EQUAL", Condition::Test::equal)
      .value("LESS", Condition::Test::less)
      .value("AT_MOST", Condition::Test::at_most)
      .value("GREATER", Condition::Test::greater)
      .value("AT_LEAST", Condition::Test::at_least)
      .value("CONTAINS", Condition::Test::contains)
      .value("LIKE", Condition::Test::like);
  nb::class_<Condition>(m, "Condition")
      .def(
          "__init__",
          [](Condition* self, Column column, Condition::Test test, bool is_negated,
             const std::vector<nb::bytes>& constants) {
            new (self) Condition(std::move(column), test, is_negated, strings_of(constants));
          },
          "column"_a, "test"_a, "is_negated"_a, "constants"_a)
      .def_prop_ro("is_about_missing", &Condition::is_about_missing);

  nb::enum_<Likeness>(m, "Likeness")
      .value("NUMBER", Likeness::number)
      .value("INFINITY", Likeness::infinity)
      .value("NEAR_TIME", Likeness::near_time)
      .value("TIME", Likeness::time)
      .value("COMPACT_TIME", Likeness::compact_time)
      .value("WORDS", Likeness::words)
      .value("BLANK", Likeness::blank)
      .value("MARKER", Likeness::marker)
      .value("UNCLEAR", Likeness::unclear)
      .value("CLOCK", Likeness::clock)
      .value("SHORT_CLOCK", Likeness::short_clock)
      .value("LONG_CLOCK", Likeness::long_clock)
      .value("SEPARATED", Likeness::separated)
      .value("AMOUNT", Likeness::amount)
      .value("MEASURE", Likeness::measure)
      .value("QUOTED", Likeness::quoted)
      .value("DATE", Likeness::date);
  m.def(
      "is_time",
      [](View text, View pattern) {
        return (pattern.empty() ? read_time(text) : read_time(text, pattern)).has_value();
      },
      "text"_a, "pattern"_a);
  m.def(
      "likeness_of",
      [](Buffer text, DecimalMark mark) { return likeness_of(PaddedBuffer(text).view(), mark); },
      "text"_a, "mark"_a);
}

// For each likeness that was seen: how often, and the offset and the text of the first.
auto seen_in(const Statistics& statistics) {
  std::vector<std::tuple<Likeness, size_t, size_t, View>> seen;
  for (size_t likeness = 0; likeness < kLikenesses; ++likeness) {
    const auto& [count, offset, text] = statistics.by_likeness[likeness];
    if (count > 0) seen.emplace_back(static_cast<Likeness>(likeness), count, offset, text);
  }
  return seen;
}

void bind_findings(nb::module_& m) {
  nb::class_<Statistics>(m, "Statistics")
      .def_prop_ro("seen", &seen_in)
      .def_ro("matches", &Statistics::matches);
  nb::class_<BadRow>(m, "BadRow")
      .def_ro("offset", &BadRow::offset)
      .def_ro("message", &BadRow::message)
      .def_ro("cause", &BadRow::cause, nb::rv_policy::copy)
      .def_prop_ro("text", [](const BadRow& self) { return View(self.text); })
      .def_ro("column", &BadRow::column);
  nb::class_<Findings>(m, "Findings")
      .def_ro("first_good_row", &Findings::first_good_row)
      .def_ro("arrivals", &Findings::arrivals)
      .def_ro("bad_rows", &Findings::bad_rows)
      .def_ro("first_bad_row", &Findings::first_bad_row)
      .def_ro("ever_present", &Findings::ever_present)
      .def_ro("fatal_row", &Findings::fatal_row)
      .def_ro("statistics", &Findings::statistics);
}

void bind_tags(nb::module_& m) {
  nb::class_<Tag::Group>(m, "TagGroup")
      .def_prop_ro("key", [](const Tag::Group& self) { return View(self.key); })
      .def_prop_ro("spellings", [](const Tag::Group& self) { return bytes_of(self.spellings); })
      .def_ro("rows", &Tag::Group::rows);
  nb::class_<Tag>(m, "Tag")
      .def(nb::init<size_t, bool>(), "column_count"_a, "has_arrival"_a)
      .def("as_keys", &Tag::as_keys, "block"_a, kWithoutGil)
      .def("groups_in", &Tag::groups_in, "block"_a, kWithoutGil);
}

// The block, the bytes used, and the findings.
std::tuple<Block, size_t, Findings> encode(const RowEncoder& encoder, const RowReader& reader,
                                           Buffer chunk, uint64_t arrival, size_t block_size) {
  const PaddedBuffer padded(chunk);
  const nb::gil_scoped_release unlocked;
  auto [block, used, findings] = encoder.encode(reader, padded.view(), arrival, block_size);
  return {std::move(block), used, std::move(findings)};
}

}  // namespace

void bind_tables(nb::module_& m) {
  bind_columns(m);
  bind_row_formats(m);
  bind_findings(m);
  bind_tags(m);
  nb::class_<RowEncoder>(m, "RowEncoder")
      .def(nb::init<std::vector<Column>, size_t, std::vector<Condition>, std::vector<size_t>,
                    std::shared_ptr<const Aggregation>, std::optional<size_t>, bool, bool, bool,
                    std::shared_ptr<const RowWriter>, std::vector<size_t>, bool, std::optional<Tag>,
                    std::optional<JoinSide>>(),
           "columns"_a, "key_count"_a = 0, "conditions"_a = nb::tuple(), "watched"_a = nb::tuple(),
           "aggregation"_a = nb::none(), "group_size"_a = nb::none(), "is_unique"_a = false,
           "skips_bad_rows"_a = false, "keeps_comments"_a = true, "writer"_a = nb::none(),
           "in_utf8"_a = nb::tuple(), "is_all_utf8"_a = false, "tag"_a = nb::none(),
           "side"_a = nb::none())
      .def("encode", &encode, "reader"_a, "chunk"_a, "arrival"_a, "block_size"_a);
}

}  // namespace streamsort
