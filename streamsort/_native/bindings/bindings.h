// The core as the Python module streamsort._core. Only this folder sees Python.
//
// A call handles a block of records or more, with the GIL released unless it builds Python objects.
// After a change here, scripts/stub writes _core.pyi again.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "base/block.h"

// Any buffer converts to a View, and a View to bytes.
template <>
struct nanobind::detail::type_caster<streamsort::View> {
  NB_TYPE_CASTER(streamsort::View, io_name("_typeshed.ReadableBuffer", "bytes"))

  ~type_caster() { PyBuffer_Release(&buffer); }

  bool from_python(handle source, uint32_t, cleanup_list*) noexcept {
    if (PyObject_GetBuffer(source.ptr(), &buffer, PyBUF_SIMPLE) != 0) {
      PyErr_Clear();
      return false;
    }
    value = Value(static_cast<const char*>(buffer.buf), buffer.len);
    return true;
  }

  static handle from_cpp(Value view, rv_policy, cleanup_list*) noexcept {
    return PyBytes_FromStringAndSize(view.data(), static_cast<Py_ssize_t>(view.size()));
  }

  Py_buffer buffer{};
};

namespace streamsort {

namespace nb = nanobind;
using namespace nb::literals;

void bind_base(nb::module_& m);
void bind_keys(nb::module_& m);
void bind_formats(nb::module_& m);
void bind_combine(nb::module_& m);
void bind_sort(nb::module_& m);
void bind_merge(nb::module_& m);
void bind_files(nb::module_& m);
void bind_row_formats(nb::module_& m);
void bind_tables(nb::module_& m);
void bind_joins(nb::module_& m);
void bind_python_rows(nb::module_& m);
void bind_objects(nb::module_& m);
void bind_jobs(nb::module_& m);

constexpr nb::call_guard<nb::gil_scoped_release> kWithoutGil;

// Takes the new reference that a call of Python's returned, or else raises its error.
[[gnu::always_inline]] inline nb::object checked(PyObject* result) {
  if (!result) throw nb::python_error();
  return nb::steal(result);
}

// Users' text need not be UTF-8, so it crosses as bytes.
inline std::vector<std::string> strings_of(const std::vector<nb::bytes>& texts) {
  std::vector<std::string> strings;
  for (const nb::bytes& text : texts) strings.emplace_back(text.c_str(), text.size());
  return strings;
}

inline std::vector<nb::bytes> bytes_of(const std::vector<std::string>& strings) {
  std::vector<nb::bytes> texts;
  for (const std::string& string : strings) texts.emplace_back(string.data(), string.size());
  return texts;
}

// A Python object with the buffer protocol.
using Buffer = nb::typed<nb::handle, View>;

// A buffer as a padded view: a memoryview of Bytes or of a Block as it is, and anything else as a
// copy.
class PaddedBuffer {
 public:
  explicit PaddedBuffer(nb::handle source) {
    const View bytes = nb::cast<View>(source);
    const nb::object owner =
        PyMemoryView_Check(source.ptr()) ? nb::getattr(source, "obj") : nb::none();
    if (nb::isinstance<Bytes>(owner) || nb::isinstance<Block>(owner)) {
      view_ = PaddedView::of_padded_memory(bytes.data(), bytes.size());
    } else {
      copy_.append(bytes);
      view_ = copy_.view();
    }
  }

  PaddedView view() const { return view_; }

 private:
  Bytes copy_;
  PaddedView view_;
};

enum class Access { read_only, writable };

// Gives the buffer protocol to a class that has a `view()`.
template <class T, Access access>
nb::type_slots buffer_protocol() {
  static const getbufferproc get = [](PyObject* self, Py_buffer* buffer, int flags) {
    const View view = nb::inst_ptr<T>(self)->view();
    return PyBuffer_FillInfo(buffer, self, const_cast<char*>(view.data() ? view.data() : ""),
                             static_cast<Py_ssize_t>(view.size()), access == Access::read_only,
                             flags);
  };
  static const PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(get)}, {}};
  return nb::type_slots(slots);
}

// Binds a kind of descriptor, and its list as a tuple. Each descriptor has one Python object.
template <class Pointers>
auto bind_list(nb::module_& m, const char* type_name, const char* list_name,
               const Pointers& descriptors) {
  using Descriptor = std::remove_cvref_t<decltype(*descriptors[0])>;
  nb::class_<Descriptor> type(m, type_name);
  type.def_ro("name", &Descriptor::name);
  type.def("__repr__", [type_name](const Descriptor& self) {
    return nb::str("<{} {}>").format(type_name, self.name);
  });
  nb::list objects;
  for (const Descriptor* each : descriptors)
    objects.append(nb::cast(each, nb::rv_policy::reference));
  m.attr(list_name) = nb::tuple(objects);
  return type;
}

}  // namespace streamsort
