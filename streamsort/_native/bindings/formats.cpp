// Record formats.
#include "bindings/bindings.h"
#include "formats/binary_format.h"
#include "formats/csv.h"
#include "formats/text.h"

namespace streamsort {
namespace {

using ListOfBytes = nb::typed<nb::list, View>;

// The size of the complete records at the start of the chunk, their number, and their lines.
std::tuple<size_t, size_t, size_t> measure(const Format& format, View chunk) {
  const Measure found = format.measure(chunk);
  return {found.size, found.records, found.lines};
}

size_t size_of_first(const Format& format, View chunk) {
  Record record;
  return format.read(chunk, record) ? record.whole.size() : 0;
}

// The keys, and the values.
std::pair<ListOfBytes, ListOfBytes> split(const Format& format, View chunk) {
  ListOfBytes keys{nb::list()};
  ListOfBytes values{nb::list()};
  format.for_all(chunk, [&](const Record& record) {
    keys.append(record.key);
    values.append(record.value);
  });
  return {keys, values};
}

Bytes join(const Format& format, nb::typed<nb::iterable, std::pair<View, View>> pairs) {
  Bytes out;
  for (const nb::handle pair : pairs) {
    const nb::object key = pair[0];
    const nb::object value = pair[1];
    format.write(nb::cast<View>(key), nb::cast<View>(value), out);
  }
  return out;
}

}  // namespace

void bind_formats(nb::module_& m) {
  m.attr("MAX_RECORD") = kMaxRecord;
  nb::class_<Format>(m, "Format")
      .def("measure", &measure, "chunk"_a, kWithoutGil)
      .def(
          "convert",
          [](const Format& self, View chunk, const Format& to) { return convert(chunk, self, to); },
          "chunk"_a, "to"_a, kWithoutGil)
      .def("size_of_first", &size_of_first, "chunk"_a)
      .def("split", &split, "chunk"_a)
      .def("join", &join, "pairs"_a);

  nb::enum_<LineEnds>(m, "LineEnds")
      .value("EXACT", LineEnds::exact)
      .value("CRLF", LineEnds::crlf)
      .value("ANY", LineEnds::any);
  m.def(
      "text_format",
      [](View terminator, LineEnds ends, View separator, size_t key_fields) {
        return text_format(terminator.at(0), ends, std::string(separator), key_fields);
      },
      "terminator"_a, "ends"_a, "separator"_a, "key_fields"_a);
  m.def(
      "csv_format",
      [](View delimiters, View terminator, View separator, size_t key_fields) {
        return csv_format(std::string(delimiters), terminator.at(0), std::string(separator),
                          key_fields);
      },
      "delimiters"_a, "terminator"_a, "separator"_a, "key_fields"_a);

  bind_list(m, "BinaryFormat", "BINARY_FORMATS", kBinaryFormats)
      .def_ro("summary", &BinaryFormat::summary)
      .def_prop_ro("format", [](const BinaryFormat& self) { return self.make(); })
      .def_ro("collation", &BinaryFormat::collation, nb::rv_policy::reference,
              nb::sig("def collation(self) -> Collation | None"))
      .def_ro("hash", &BinaryFormat::hash, nb::rv_policy::reference)
      .def_ro("takes_any_bytes", &BinaryFormat::takes_any_bytes)
      .def_ro("has_numbers", &BinaryFormat::has_numbers)
      .def_ro("has_strings", &BinaryFormat::has_strings)
      .def_ro("has_fields", &BinaryFormat::has_fields);
}

}  // namespace streamsort
