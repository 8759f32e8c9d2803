// Sorting regular files: stretches that threads read for themselves, and proxies for long lines.
#include "bindings/bindings.h"
#include "files/check.h"
#include "files/fetch.h"
#include "files/sample.h"
#include "files/stretch.h"

namespace streamsort {
namespace {

void translate_file_fault(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const FileFault& fault) {
    PyErr_SetObject(static_cast<PyObject*>(type), nb::make_tuple(fault.index, fault.code).ptr());
  }
}

}  // namespace

void bind_files(nb::module_& m) {
  PyObject* file_fault = PyErr_NewException("streamsort._core.FileFault", nullptr, nullptr);
  m.attr("FileFault") = nb::handle(file_fault);
  nb::register_exception_translator(translate_file_fault, file_fault);

  nb::class_<JoinedFiles>(m, "JoinedFiles")
      .def(nb::init<uint8_t>(), "terminator"_a)
      .def("__len__", &JoinedFiles::size)
      .def("add", &JoinedFiles::add, "descriptor"_a, "start"_a, "end"_a)
      .def("descriptor", &JoinedFiles::descriptor, "index"_a);
  m.def("sample_lines", &sample_lines, "files"_a, "encoder"_a, kWithoutGil);
  nb::class_<LineSample>(m, "LineSample")
      .def_ro("mean_length", &LineSample::mean_length)
      .def_ro("lines_per_byte", &LineSample::lines_per_byte)
      .def_ro("room_per_byte", &LineSample::room_per_byte)
      .def_ro("least_room_per_byte", &LineSample::least_room_per_byte)
      .def_ro("mostly_ties", &LineSample::mostly_ties);
  nb::class_<Stretch>(m, "Stretch")
      .def(nb::init<const JoinedFiles&, uint64_t, uint64_t, const Encoder&, bool>(), "files"_a,
           "start"_a, "end"_a, "encoder"_a, "as_proxies"_a, nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 5>())
      .def("load_frames", &Stretch::load_frames, kWithoutGil)
      .def("pour_into", &Stretch::pour_into, "buffer"_a, kWithoutGil)
      .def("take_frame", &Stretch::take_frame, kWithoutGil)
      .def("take_progress", &Stretch::take_progress)
      .def_prop_ro("line_size_bound", &Stretch::line_size_bound);

  m.def("check_stretch", &check_stretch, "files"_a, "start"_a, "end"_a, "encoder"_a, "strict"_a,
        kWithoutGil);
  nb::class_<Checked>(m, "Checked")
      .def_ro("lines", &Checked::lines)
      .def_ro("size", &Checked::size)
      .def_prop_ro("descent",
                   [](const Checked& self) -> std::optional<View> { return self.descent; });

  m.attr("ROOM_FOR_PROXY") = kRoomForProxy;
  nb::class_<LineBatch>(m, "LineBatch")
      .def_ro("tie_number", &LineBatch::tie_number)
      .def("fetch", &LineBatch::fetch, "files"_a, "encoder"_a, "unique"_a, kWithoutGil);
  nb::class_<Batcher>(m, "Batcher")
      .def(nb::init<size_t, size_t, bool>(), "batch_size"_a, "largest_tie"_a, "unique"_a)
      .def("feed", &Batcher::feed, "block"_a, kWithoutGil)
      .def("finish", &Batcher::finish);
}

}  // namespace streamsort
