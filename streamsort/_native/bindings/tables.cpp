// Tables: their columns, readers and writers, and the encoder of their rows.
#include <nanobind/stl/string.h>

#include "bindings/bindings.h"
#include "formats/tokenizer.h"
#include "sort/row_encoder.h"

namespace streamsort {
namespace {

// Users' text need not be UTF-8, so it crosses as bytes.
std::vector<std::string> strings_of(const std::vector<nb::bytes>& texts) {
  std::vector<std::string> strings;
  for (const nb::bytes& text : texts) strings.emplace_back(text.c_str(), text.size());
  return strings;
}

std::vector<nb::bytes> bytes_of(const std::vector<std::string>& strings) {
  std::vector<nb::bytes> texts;
  for (const std::string& string : strings) texts.emplace_back(string.data(), string.size());
  return texts;
}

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
      .value("DAY", Column::Reading::day)
      .value("HOUR", Column::Reading::hour);
  nb::class_<Column>(m, "Column")
      .def(
          "__init__",
          [](Column* self, size_t cell, Column::Reading reading, bool reverse, bool fold_case,
             bool is_version, bool skips_markers, bool is_finite, bool is_implied,
             bool allows_words, bool has_types, DecimalMark decimal_mark, View time_format,
             const std::optional<std::vector<nb::bytes>>& missing_words) {
            new (self) Column{cell,         reading,       reverse,      fold_case,
                              is_version,   skips_markers, is_finite,    is_implied,
                              allows_words, has_types,     decimal_mark, std::string(time_format)};
            if (missing_words) self->missing_words = strings_of(*missing_words);
          },
          "cell"_a, "reading"_a, "reverse"_a, "fold_case"_a, "is_version"_a, "skips_markers"_a,
          "is_finite"_a, "is_implied"_a, "allows_words"_a, "has_types"_a, "decimal_mark"_a,
          "time_format"_a, "missing_words"_a.none());
  m.attr("TIME_DIRECTIVES") = std::string(kTimeDirectives);

  nb::enum_<Condition::Test>(m, "Test")
      .value("EQUAL", Condition::Test::equal)
      .value("UNEQUAL", Condition::Test::unequal)
      .value("LESS", Condition::Test::less)
      .value("AT_MOST", Condition::Test::at_most)
      .value("GREATER", Condition::Test::greater)
      .value("AT_LEAST", Condition::Test::at_least)
      .value("CONTAINS", Condition::Test::contains);
  nb::class_<Condition>(m, "Condition")
      .def(nb::init<Column, Condition::Test, View>(), "column"_a, "test"_a, "constant"_a)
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

bool is_row(const RowReader& reader, Buffer line) {
  const PaddedBuffer padded(line);
  Row row(reader.cell_count(), padded.view());
  try {
    return reader.read(padded.view(), row) == Row::Kind::data;
  } catch (const BadRecord&) {
    return false;
  }
}

void bind_rows(nb::module_& m) {
  nb::class_<RowReader>(m, "RowReader").def("is_row", &is_row, "line"_a);
  m.def(
      "delimited_reader",
      [](const Tokenizer& tokenizer, std::vector<size_t> fields, size_t least_fields, size_t width,
         bool has_header, bool loses_no_field, const std::vector<nb::bytes>& names,
         const std::vector<nb::bytes>& above_header, bool has_spaces, View other_separators,
         bool doubts_quotes, std::vector<Quotes> undecided) {
        return delimited_reader(
            {tokenizer.dialect(), std::move(fields), least_fields, width, has_header,
             loses_no_field, strings_of(names), strings_of(above_header), has_spaces,
             std::string(other_separators), doubts_quotes, std::move(undecided)});
      },
      "tokenizer"_a, "fields"_a, "least_fields"_a, "width"_a, "has_header"_a, "loses_no_field"_a,
      "names"_a, "above_header"_a, "has_spaces"_a, "other_separators"_a, "doubts_quotes"_a,
      "undecided"_a);
  m.def(
      "json_reader",
      [](View terminator, const std::vector<std::vector<std::vector<nb::bytes>>>& paths,
         const std::vector<bool>& tell_absence) {
        std::vector<JsonCell> cells(paths.size());
        for (size_t cell = 0; cell < cells.size(); ++cell) {
          for (const auto& path : paths[cell]) cells[cell].paths.push_back(strings_of(path));
          cells[cell].tells_absence = tell_absence.at(cell);
        }
        return json_reader(terminator.at(0), cells);
      },
      "terminator"_a, "paths"_a, "tell_absence"_a);
  m.def(
      "json_names",
      [](View terminator, Buffer chunk) {
        const PaddedBuffer padded(chunk);
        std::vector<std::string> names;
        {
          const nb::gil_scoped_release unlocked;
          names = json_names(terminator.at(0), padded.view());
        }
        return bytes_of(names);
      },
      "terminator"_a, "chunk"_a);
  m.def(
      "log_reader",
      [](View terminator, std::vector<size_t> fields) {
        return log_reader(terminator.at(0), std::move(fields));
      },
      "terminator"_a, "fields"_a);
  m.attr("LOG_FIELDS") =
      nb::tuple(nb::cast(std::vector(std::begin(kLogFields), std::end(kLogFields))));

  m.def("packed_reader", &packed_reader, "width"_a, "fields"_a);
}

// A row of names.
Bytes written(const RowWriter& writer, const std::vector<nb::bytes>& fields) {
  std::vector<Bytes> texts(fields.size());
  std::vector<Cell> cells;
  for (size_t i = 0; i < fields.size(); ++i) {
    texts[i].append(View(fields[i].c_str(), fields[i].size()));
    cells.push_back(Cell::of_field(texts[i].view()));
  }
  Bytes out, scratch;
  writer.write(cells, out, scratch);
  return out;
}

void bind_writers(nb::module_& m) {
  nb::class_<RowWriter>(m, "RowWriter")
      .def_prop_ro("needs_utf8", &RowWriter::needs_utf8)
      .def("written", &written, "fields"_a);
  nb::enum_<Formulas>(m, "Formulas")
      .value("KEEP", Formulas::keep)
      .value("GUARD_EQUALS", Formulas::guard_equals)
      .value("GUARD_ALL", Formulas::guard_all);
  m.def(
      "delimited_writer",
      [](View separator, Quotes quotes, DecimalMark mark, std::vector<Formulas> formulas) {
        return delimited_writer(separator.at(0), quotes, mark, std::move(formulas));
      },
      "separator"_a, "quotes"_a, "mark"_a, "formulas"_a);
  m.def(
      "json_writer",
      [](const std::vector<nb::bytes>& names, DecimalMark mark) {
        return json_writer(strings_of(names), mark);
      },
      "names"_a, "mark"_a);
  m.def("packed_writer", &packed_writer);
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
  bind_rows(m);
  bind_writers(m);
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
