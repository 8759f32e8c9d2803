// The core as the module streamsort._core. Only this file sees Python. A call handles a chunk or
// a block, with the GIL released unless it builds Python objects.
#include <fcntl.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include "fold.h"
#include "front_coding.h"
#include "map_buffer.h"
#include "merge.h"
#include "streams.h"

namespace nb = nanobind;
using namespace nb::literals;
using namespace streamsort;

// Any buffer converts to a View, and a View to bytes.
template <>
struct nb::detail::type_caster<View> {
  NB_TYPE_CASTER(View, const_name("bytes"))

  ~type_caster() { PyBuffer_Release(&buffer); }

  bool from_python(handle source, uint8_t, cleanup_list*) noexcept {
    if (PyObject_GetBuffer(source.ptr(), &buffer, PyBUF_SIMPLE) != 0) return PyErr_Clear(), false;
    value = View(static_cast<const char*>(buffer.buf), buffer.len);
    return true;
  }

  static handle from_cpp(View view, rv_policy, cleanup_list*) noexcept {
    return PyBytes_FromStringAndSize(view.data(), static_cast<Py_ssize_t>(view.size()));
  }

  Py_buffer buffer{};
};

namespace {

constexpr nb::call_guard<nb::gil_scoped_release> kWithoutGil;

// Part of a map buffer, which a memoryview can keep alive.
struct Region {
  View bytes;
  View view() const { return bytes; }
};

// A buffer that may be read past its end: a view of Bytes as it is, anything else as a copy.
struct Padded {
  explicit Padded(nb::handle source) : view(nb::cast<View>(source)) {
    if (PyMemoryView_Check(source.ptr()) && nb::isinstance<Bytes>(source.attr("obj"))) return;
    copy.append(view);
    view = copy.view();
  }

  View view;
  Bytes copy;
};

template <class T, bool read_only>
nb::type_slots buffer_protocol() {
  static const getbufferproc get = [](PyObject* self, Py_buffer* buffer, int flags) {
    const View view = nb::inst_ptr<T>(self)->view();
    return PyBuffer_FillInfo(buffer, self, const_cast<char*>(view.data() ? view.data() : ""),
                             static_cast<Py_ssize_t>(view.size()), read_only, flags);
  };
  static const PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(get)}, {}};
  return nb::type_slots(slots);
}

template <class Enum>
void bind_enum(nb::module_& m, const char* name, std::initializer_list<const char*> values) {
  nb::enum_<Enum> type(m, name);
  int number = 0;
  for (const char* value : values) type.value(value, static_cast<Enum>(number++));
}

void bind_errors(nb::module_& m) {
  bind_enum<BadRecord::Cause>(m, "Cause", {"MALFORMED", "NO_VALUE", "NOT_A_NUMBER", "RESULT"});
  PyObject* type = PyErr_NewException("streamsort._core.BadRecord", nullptr, nullptr);
  m.attr("BadRecord") = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const BadRecord& error) {
          const auto args =
              nb::make_tuple(error.what(), error.cause, View(error.text), error.offset);
          PyErr_SetObject(static_cast<PyObject*>(type), args.ptr());
        }
      },
      type);
}

void bind_blocks(nb::module_& m) {
  nb::class_<Bytes>(m, "Bytes", buffer_protocol<Bytes, false>())
      .def("__init__", [](Bytes* self, size_t size) { (new (self) Bytes(size))->extend(size); })
      .def("__len__", &Bytes::size);
  nb::class_<Block>(m, "Block", buffer_protocol<Block, true>())
      .def(
          "__init__", [](Block* self, Bytes& stored) { new (self) Block(std::move(stored)); },
          kWithoutGil)
      .def("__len__", [](const Block& block) { return block.view().size(); })
      .def_prop_ro("records", &Block::records)
      .def_prop_ro("weight", &Block::weight)
      .def("render", &render, kWithoutGil)
      .def("front_coded", &front_code, kWithoutGil)
      .def_static("from_front_coded", &front_decode, kWithoutGil)
      .def("frame_at", &frame_at, kWithoutGil)
      .def("partitions", &split_partitions, kWithoutGil)
      .def("groups",
           [](const Block& block) {
             std::vector<View> groups;
             block.for_each([&](const Frame& frame) { groups.push_back(group_of(frame.key())); });
             return groups;
           })
      .def("pairs", [](const Block& block, const Format& format) {
        nb::list pairs;
        block.for_each([&](const Frame& frame) {
          format.for_all(frame.data(), [&](const Record& record) {
            const auto pair = nb::make_tuple(group_of(frame.key()), record.key, record.value);
            for (uint32_t copy = 0; copy < frame.copies; ++copy) pairs.append(pair);
          });
        });
        return pairs;
      });
}

void bind_formats(nb::module_& m) {
  bind_enum<LineEnds>(m, "LineEnds", {"EXACT", "CRLF", "ANY"});
  nb::class_<Format>(m, "Format")
      .def(
          "measure",
          [](const Format& format, View chunk) {
            const Extent extent = format.measure(chunk);
            return std::pair(extent.size, extent.records);
          },
          kWithoutGil)
      .def(
          "convert",
          [](const Format& format, View chunk, const Format& to) {
            return convert(chunk, format, to);
          },
          kWithoutGil)
      .def("split",
           [](const Format& format, View chunk) {
             nb::list keys, values;
             format.for_all(chunk, [&](const Record& record) {
               keys.append(record.key);
               values.append(record.value);
             });
             return nb::make_tuple(keys, values);
           })
      .def("join", [](const Format& format, nb::iterable pairs) {
        Bytes out;
        for (const nb::handle pair : pairs) {
          const nb::object key = pair[0], value = pair[1];
          format.write(nb::cast<View>(key), nb::cast<View>(value), out);
        }
        return out;
      });
  m.def("text_format", [](View terminator, LineEnds ends, View separator, size_t key_fields) {
    return text_format(terminator.at(0), ends, std::string(separator), key_fields);
  });
  m.def("msgpack_format", &msgpack_format).def("typedbytes_format", &typedbytes_format);
  m.def("rawbytes_format", &rawbytes_format).def("intwritable_format", &intwritable_format);
  m.attr("MAX_RECORD") = kMaxRecord;
}

void bind_orders(nb::module_& m) {
  bind_enum<Collation>(m, "Collation",
                       {"BYTES", "GNU_NUMERIC", "GENERAL_NUMERIC", "HUMAN_NUMERIC", "MONTH",
                        "VERSION", "RANDOM", "HADOOP_NUMERIC", "INT32", "MSGPACK"});
  bind_enum<Keep>(m, "Keep", {"ALL", "DICTIONARY", "PRINTABLE"});
  bind_enum<LastResort>(m, "LastResort", {"NONE", "KEY", "KEY_THEN_LINE"});
  bind_enum<Partitioner::Hash>(m, "Hash",
                               {"BYTES", "INT32", "FIELDS", "STRING", "MSGPACK", "LAST"});
  bind_enum<Grouping::By>(m, "GroupBy", {"NOTHING", "ORDER_FIELDS", "KEY_FIELDS", "WHOLE_KEY"});
  bind_enum<Rank>(m, "Rank", {"NONE", "LARGEST", "SMALLEST"});
  bind_enum<Operation>(m, "Operation", {"SUM", "COUNT", "MIN", "MAX", "MEAN"});

  nb::class_<Position>(m, "Position")
      .def(nb::init<size_t, size_t, bool>(), "field"_a = 0, "byte"_a = 0, "skip_blanks"_a = false);
  nb::class_<KeyField>(m, "KeyField")
      .def(nb::init<Position, Position, Collation, bool, bool, Keep>());
  nb::class_<Order>(m, "Order")
      .def("__init__", [](Order* self, std::vector<KeyField> fields, View separator,
                          bool missing_first, LastResort last_resort, bool reverse_last_resort,
                          uint64_t random_seed, size_t tab_fields) {
        new (self) Order{std::move(fields), std::string(separator), missing_first,
                         last_resort,       reverse_last_resort,    random_seed,
                         tab_fields};
      });
  nb::class_<Partitioner>(m, "Partitioner")
      .def(nb::init<uint32_t, Partitioner::Hash, Order>(), "count"_a, "hash"_a,
           "fields"_a = Order())
      .def("partition", [](const Partitioner& partitioner, nb::handle key) {
        return partitioner.partition(Padded(key).view);
      });
  nb::class_<Grouping>(m, "Grouping").def(nb::init<Grouping::By, size_t>(), "by"_a, "count"_a = 0);
  nb::class_<Encoder>(m, "Encoder")
      .def(nb::init<std::shared_ptr<Format>, Order, std::optional<Partitioner>,
                    std::optional<Grouping>, Rank, std::optional<Operation>>(),
           "format"_a, "order"_a, "partitioner"_a = nb::none(), "grouping"_a = nb::none(),
           "rank"_a = Rank::none, "operation"_a = nb::none())
      .def("encode", [](const Encoder& encoder, nb::handle chunk, size_t block_size) {
        const Padded padded(chunk);
        const nb::gil_scoped_release unlocked;
        return encoder.encode(padded.view, block_size);
      });
}

void bind_sorting(nb::module_& m) {
  bind_enum<Algorithm>(m, "Algorithm",
                       {"RADIX", "MERGESORT", "QUICKSORT", "HYBRID", "HEAPSORT", "STL"});
  nb::class_<Region>(m, "Region", buffer_protocol<Region, false>());
  nb::class_<MapBuffer>(m, "MapBuffer")
      .def(nb::init<size_t, std::optional<Operation>>(), "capacity"_a, "operation"_a.none())
      .def("__len__", &MapBuffer::size)
      .def_prop_ro("largest_frame", &MapBuffer::largest_frame)
      .def("add", &MapBuffer::add, kWithoutGil)
      .def("clear", &MapBuffer::clear, kWithoutGil)
      .def("sort", &MapBuffer::sort, kWithoutGil)
      .def("gather", &MapBuffer::gather, kWithoutGil)
      .def("shrink", &MapBuffer::shrink, kWithoutGil)
      .def("key", &MapBuffer::key_at)
      .def(
          "frames", [](const MapBuffer& self) { return Region{self.frames()}; },
          nb::keep_alive<0, 1>())
      .def(
          "lend_offsets", [](MapBuffer& self) { return Region{self.lend_offsets()}; },
          nb::keep_alive<0, 1>())
      .def("adopt_offsets", &MapBuffer::adopt_offsets, kWithoutGil);
  m.attr("MAX_BUFFER") = MapBuffer::kMaxCapacity;

  nb::class_<Slice>(m, "Slice")
      .def("merge", &Slice::merge, kWithoutGil)
      .def("render", &Slice::render, kWithoutGil);
  nb::class_<Merger>(m, "Merger")
      .def(nb::init<size_t>())
      .def("wanted", &Merger::wanted)
      .def("feed", &Merger::feed, "run"_a, "block"_a.none())
      .def("cut", &Merger::cut);
}

void bind_streams(nb::module_& m) {
  nb::class_<Fold>(m, "Fold")
      .def(nb::init<Operation, std::optional<Encoder>, bool, size_t>(), "operation"_a,
           "results"_a.none(), "partial"_a, "block_size"_a)
      .def("feed", &Fold::feed, kWithoutGil)
      .def("finish", &Fold::finish, kWithoutGil)
      .def("salvage", &Fold::salvage, kWithoutGil);
  nb::class_<FirstOfEach>(m, "FirstOfEach")
      .def(nb::init<uint64_t, bool>(), "limit"_a, "by_group"_a)
      .def("filter", &FirstOfEach::filter, kWithoutGil);
  nb::class_<Cutoff>(m, "Cutoff")
      .def(nb::init<uint64_t, size_t>())
      .def("filter", &Cutoff::filter, kWithoutGil);
  nb::class_<Ascent>(m, "Ascent")
      .def(nb::init<>())
      .def("find_descent", &Ascent::find_descent, kWithoutGil)
      .def("glue_descents", &Ascent::glue_descents, kWithoutGil)
      .def("finish", &Ascent::finish, kWithoutGil);
}

// Python has no fallocate. Where this fails, the space is freed when the file is closed.
void discard([[maybe_unused]] int descriptor, [[maybe_unused]] int64_t offset,
             [[maybe_unused]] int64_t size) {
#ifdef FALLOC_FL_PUNCH_HOLE
  fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
#endif
}

}  // namespace

NB_MODULE(_core, m) {
  nb::set_leak_warnings(false);  // a failed run exits with threads still holding blocks
  bind_errors(m), bind_blocks(m), bind_formats(m), bind_orders(m), bind_sorting(m), bind_streams(m);
  m.def("discard", &discard, kWithoutGil);
}
