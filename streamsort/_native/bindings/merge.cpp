// The merge, and the stages that work on a sorted stream.
#include <system_error>

#include "bindings/bindings.h"
#include "merge/ascent.h"
#include "merge/first_of_each.h"
#include "merge/fold.h"
#include "merge/merger.h"
#include "merge/spill.h"

namespace streamsort {
namespace {

void translate_system_error(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::system_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrno(PyExc_OSError);
  }
}

void bind_spills(nb::module_& m) {
  nb::register_exception_translator(translate_system_error);
  nb::class_<SpillWriter>(m, "SpillWriter")
      .def(nb::init<int, uint64_t>(), "descriptor"_a, "offset"_a)
      .def("add", &SpillWriter::add, "block"_a, kWithoutGil)
      .def("add_stored", &SpillWriter::add_stored, "block"_a, "stored"_a, kWithoutGil)
      .def("add_sorted", &SpillWriter::add_sorted, "buffer"_a, "block_size"_a, kWithoutGil)
      .def("flush", &SpillWriter::flush, kWithoutGil)
      .def_prop_ro("offset", &SpillWriter::offset)
      .def_prop_ro("largest_block", &SpillWriter::largest_block)
      .def_prop_ro("largest_ordinary_block", &SpillWriter::largest_ordinary_block)
      .def_prop_ro("records", &SpillWriter::records);
  nb::class_<SpillReader>(m, "SpillReader")
      .def(nb::init<uint64_t, uint64_t, size_t, bool>(), "start"_a, "end"_a, "largest_block"_a,
           "frees"_a)
      .def_prop_ro("offset", &SpillReader::offset)
      .def("read", &SpillReader::read, "descriptor"_a, kWithoutGil)
      .def("read_stored", &SpillReader::read_stored, "descriptor"_a, kWithoutGil);
}

}  // namespace

void bind_merge(nb::module_& m) {
  bind_spills(m);
  nb::class_<Slice>(m, "Slice")
      .def_prop_ro("is_empty", [](const Slice& slice) { return slice.runs.empty(); })
      .def_ro("ends_key", &Slice::ends_key)
      .def("merge", &Slice::merge, "block_size"_a, kWithoutGil)
      .def("render", &Slice::render, "block_size"_a, kWithoutGil);
  nb::class_<Merger>(m, "Merger")
      .def(nb::init<size_t>(), "runs"_a)
      .def("wanted", &Merger::wanted)
      .def("feed", &Merger::feed, "run"_a, "block"_a.none())
      .def("cut", &Merger::cut, kWithoutGil);

  nb::class_<Fold>(m, "Fold")
      .def(nb::init<const Aggregate&, std::optional<Encoder>, bool, size_t>(), "aggregate"_a,
           "results"_a.none(), "partial"_a, "block_size"_a)
      .def("feed", &Fold::feed, "block"_a, kWithoutGil)
      .def("finish", &Fold::finish, kWithoutGil)
      .def("salvage", &Fold::salvage, kWithoutGil);
  nb::class_<FirstOfEach>(m, "FirstOfEach")
      .def(nb::init<uint64_t, bool>(), "limit"_a, "by_group"_a)
      .def("filter", &FirstOfEach::filter, "block"_a, kWithoutGil);
  nb::class_<Ascent>(m, "Ascent")
      .def(nb::init<>())
      .def("find_descent", &Ascent::find_descent, "block"_a, "strict"_a, kWithoutGil)
      .def("passes", &Ascent::passes, "block"_a, kWithoutGil)
      .def("glue_descents", &Ascent::glue_descents, "block"_a, kWithoutGil)
      .def("finish", &Ascent::finish, kWithoutGil);
}

}  // namespace streamsort
