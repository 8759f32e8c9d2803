// Errors, bytes and blocks.
#include "base/block.h"
#include "base/checksum.h"
#include "bindings/bindings.h"
#include "formats/format.h"
#include "keys/layout.h"
#include "merge/partitions.h"

namespace streamsort {
namespace {

void translate_bad_record(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const BadRecord& error) {
    const auto args = nb::make_tuple(error.what(), error.cause, View(error.text), error.offset);
    PyErr_SetObject(static_cast<PyObject*>(type), args.ptr());
  }
}

// The group of each frame.
std::vector<View> groups(const Block& block) {
  std::vector<View> groups;
  block.for_each([&](const Frame& frame) { groups.push_back(group_of(frame.key())); });
  return groups;
}

// The group, key and value of each record.
auto pairs(const Block& block, const Format& format) {
  nb::typed<nb::list, nb::typed<nb::tuple, View, View, View>> pairs{nb::list()};
  block.for_each([&](const Frame& frame) {
    format.for_all(frame.data(), [&](const Record& record) {
      const auto pair = nb::make_tuple(group_of(frame.key()), record.key, record.value);
      for (uint32_t copy = 0; copy < frame.copies; ++copy) pairs.append(pair);
    });
  });
  return pairs;
}

}  // namespace

void bind_base(nb::module_& m) {
  nb::enum_<BadRecord::Cause>(m, "Cause")
      .value("MALFORMED", BadRecord::Cause::malformed)
      .value("BAD_QUOTING", BadRecord::Cause::bad_quoting)
      .value("OTHER_SEPARATOR", BadRecord::Cause::other_separator)
      .value("NO_VALUE", BadRecord::Cause::no_value)
      .value("NOT_A_NUMBER", BadRecord::Cause::not_a_number)
      .value("NOT_A_TIME", BadRecord::Cause::not_a_time)
      .value("NOT_UTF8", BadRecord::Cause::not_utf8)
      .value("BAD_KEY", BadRecord::Cause::bad_key)
      .value("RESULT", BadRecord::Cause::result);
  PyObject* bad_record = PyErr_NewException("streamsort._core.BadRecord", nullptr, nullptr);
  m.attr("BadRecord") = nb::handle(bad_record);
  nb::register_exception_translator(translate_bad_record, bad_record);

  m.attr("LARGEST_ORDINARY_RECORD") = kLargestOrdinaryRecord;
  m.def("keep_more_freed_memory", &keep_more_freed_memory, "size"_a);
  m.def("keep_memory_of_long_records", &keep_memory_of_long_records);
  m.def("keep_little_in_malloc", &keep_little_in_malloc);
  m.def("checksum", [](View bytes) { return checksum(bytes, 0); }, "bytes"_a, kWithoutGil);

  nb::class_<Bytes>(m, "Bytes", buffer_protocol<Bytes, Access::writable>())
      .def(
          "__init__", [](Bytes* self, size_t size) { (new (self) Bytes(size))->extend(size); },
          "size"_a)
      .def("__len__", &Bytes::size);

  nb::class_<Block>(m, "Block", buffer_protocol<Block, Access::read_only>())
      .def(
          "__init__", [](Block* self, Bytes& stored) { new (self) Block(std::move(stored)); },
          "stored"_a, kWithoutGil)
      .def("__len__", [](const Block& block) { return block.view().size(); })
      .def_prop_ro("records", &Block::records)
      .def_prop_ro("weight", &Block::weight)
      .def("render", &render, kWithoutGil)
      .def("frame_at", &frame_at, "offset"_a, kWithoutGil)
      .def("partitions", &split_partitions, kWithoutGil)
      .def("groups", &groups)
      .def("pairs", &pairs, "format"_a);

  nb::class_<Piece>(m, "Piece", buffer_protocol<Piece, Access::read_only>())
      .def(nb::init<SharedBlock>(), "block"_a, kWithoutGil)
      .def("__len__", [](const Piece& piece) { return piece.view().size(); });
}

}  // namespace streamsort
