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

// Does some work on a file without the GIL, and raises OSError for a failure of the system's.
template <class Work>
auto on_file(Work work) {
  try {
    const nb::gil_scoped_release unlocked;
    return work();
  } catch (const std::system_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrno(PyExc_OSError);
    throw nb::python_error();
  }
}

// The bytes written, the weight of the largest block, and the records.
std::tuple<size_t, size_t, size_t> spill_buffer(const MapBuffer& buffer, size_t block_size,
                                                int descriptor, uint64_t offset) {
  const Spilled spilled = on_file([&] { return spill(buffer, block_size, descriptor, offset); });
  return {spilled.bytes, spilled.largest_block, spilled.records};
}

}  // namespace

void bind_merge(nb::module_& m) {
  m.def("spill", &spill_buffer, "buffer"_a, "block_size"_a, "descriptor"_a, "offset"_a);
  m.def("checksum_of_spilled", &checksum_of_spilled, "stored"_a, "size"_a, "offset"_a, kWithoutGil);
  nb::class_<SpillReader>(m, "SpillReader")
      .def(nb::init<uint64_t, uint64_t, size_t>(), "start"_a, "end"_a, "largest_block"_a)
      .def_prop_ro("offset", &SpillReader::offset)
      .def(
          "read",
          [](SpillReader& self, int descriptor) {
            return on_file([&] { return self.read(descriptor); });
          },
          "descriptor"_a)
      .def(
          "read_stored",
          [](SpillReader& self, int descriptor) {
            return on_file([&] { return self.read_stored(descriptor); });
          },
          "descriptor"_a);

  nb::class_<Slice>(m, "Slice")
      .def("merge", &Slice::merge, "block_size"_a, kWithoutGil)
      .def("render", &Slice::render, "block_size"_a, kWithoutGil);
  nb::class_<Merger>(m, "Merger")
      .def(nb::init<size_t>(), "runs"_a)
      .def("wanted", &Merger::wanted)
      .def("feed", &Merger::feed, "run"_a, "block"_a.none())
      .def("cut", &Merger::cut);

  nb::class_<Fold>(m, "Fold")
      .def(nb::init<const Operation&, std::optional<Encoder>, bool, size_t>(), "operation"_a,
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
