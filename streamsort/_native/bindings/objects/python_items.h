// Python's objects as bytes, and back. An item that holds only the commonest types is a tag and a
// value for each object in it. Any other is pickled whole, and so is one that holds a list or a
// dict twice, since pickle keeps the two as one. The bytes are private to the process.
#pragma once

#include <array>
#include <vector>

#include "bindings/bindings.h"

namespace streamsort {

class ItemWriter {
 public:
  // `dumps` pickles an item.
  explicit ItemWriter(nb::object dumps);

  void append(nb::handle item, Bytes& out);

 private:
  bool append_object(PyObject* object, int depth, Bytes& out);
  bool append_container(PyObject* container, int depth, Bytes& out);
  bool is_new(PyObject* container);

  nb::object dumps_;
  size_t limit_ = 0;                 // on the size of `out`, past which the item is pickled
  std::vector<PyObject*> mutables_;  // the lists and dicts inside the item
};

class ItemReader {
 public:
  explicit ItemReader(nb::object loads);

  nb::object read(PaddedView item);

 private:
  nb::object read_object(const char*& at);
  nb::object read_dict(const char*& at);
  nb::object read_name(const char*& at);

  nb::object loads_;
  // Recent keys of dicts. They recur, and making and hashing them again is much of a dict's cost.
  std::array<nb::object, 256> names_;
};

}  // namespace streamsort
