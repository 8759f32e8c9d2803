#include "bindings/objects/python_items.h"

#include <datetime.h>

namespace streamsort {
namespace {

enum Tag : uint8_t {
  kInteger,  // plus the number of its bytes, from 0 to 8
  kNone = kInteger + 9,
  kFalse,
  kTrue,
  kFloat,
  kBytes,
  kAscii,
  kLatin1,
  kTwoByteText,
  kFourByteText,
  kDate,
  kTime,
  kTuple,
  kList,
  kDict,
  kPickle,
};

constexpr int kMostNesting = 32;
constexpr size_t kMostMutables = 128;  // they are searched one by one
// Pickle writes an object once however often an item holds it, which matters for a large item.
constexpr size_t kLargestItem = 256 << 10;
constexpr uint8_t kLongSize = UINT8_MAX;
constexpr size_t kLongestName = 32;

struct Time {
  uint32_t microsecond;
  uint16_t year;
  uint8_t month, day, hour, minute, second, fold;
  uint32_t is_utc;
};

void import_datetime() {
  PyDateTime_IMPORT;
  if (!PyDateTimeAPI) throw nb::python_error();
}

template <class T>
void append_fixed(Tag tag, const T& value, Bytes& out) {
  out.push(tag);
  store(out.extend(sizeof value), value);
}

template <class T>
T take_fixed(const char*& at) {
  return load<T>(std::exchange(at, at + sizeof(T)));
}

[[gnu::always_inline]] inline void append_head(Tag tag, size_t size, Bytes& out) {
  char* const at = out.extend(2);
  at[0] = static_cast<char>(tag);
  at[1] = static_cast<char>(std::min<size_t>(size, kLongSize));
  if (size >= kLongSize) store(out.extend(sizeof(uint32_t)), static_cast<uint32_t>(size));
}

size_t take_size(const char*& at) {
  const auto size = take_fixed<uint8_t>(at);
  return size < kLongSize ? size : take_fixed<uint32_t>(at);
}

// The sign goes in the lowest bit, so that small numbers of either sign have few bytes.
void append_integer(int64_t value, Bytes& out) {
  const uint64_t bits = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  const size_t size = (std::bit_width(bits) + 7) / 8;
  char* const at = out.extend(1 + size);
  at[0] = static_cast<char>(kInteger + size);
  store(at + 1, bits);
}

int64_t take_integer(const char*& at, size_t size) {
  const uint64_t half_mask = ~(~uint64_t{0} << 4 * size);
  const uint64_t bits = load<uint64_t>(at) & (half_mask | half_mask << 4 * size);
  at += size;
  return static_cast<int64_t>(bits >> 1 ^ (0 - (bits & 1)));
}

// Text is stored as Python holds it, with no encoding.
bool append_text(PyObject* text, Bytes& out) {
  const size_t length = PyUnicode_GET_LENGTH(text);
  const size_t width = PyUnicode_KIND(text);
  if (length > kLargestItem) return false;
  const auto wide = static_cast<Tag>(kLatin1 + width / 2);
  append_head(PyUnicode_IS_ASCII(text) ? kAscii : wide, length, out);
  out.append(View(static_cast<const char*>(PyUnicode_DATA(text)), length * width));
  return true;
}

nb::object take_text(const char*& at, uint8_t tag) {
  constexpr Py_UCS4 kLargestCharacter[] = {0x7f, 0xff, 0xffff, 0x10ffff};
  const size_t length = take_size(at);
  nb::object text = checked(PyUnicode_New(length, kLargestCharacter[tag - kAscii]));
  const size_t size = length * PyUnicode_KIND(text.ptr());
  copy_bytes(static_cast<char*>(PyUnicode_DATA(text.ptr())), at, size);
  at += size;
  return text;
}

bool append_time(PyObject* object, Bytes& out) {
  Time time = {};
  time.year = PyDateTime_GET_YEAR(object);
  time.month = PyDateTime_GET_MONTH(object);
  time.day = PyDateTime_GET_DAY(object);
  if (PyDate_CheckExact(object)) {
    append_fixed(kDate, time, out);
    return true;
  }
  time.hour = PyDateTime_DATE_GET_HOUR(object);
  time.minute = PyDateTime_DATE_GET_MINUTE(object);
  time.second = PyDateTime_DATE_GET_SECOND(object);
  time.microsecond = PyDateTime_DATE_GET_MICROSECOND(object);
  time.fold = PyDateTime_DATE_GET_FOLD(object);
  time.is_utc = PyDateTime_DATE_GET_TZINFO(object) == PyDateTime_TimeZone_UTC;
  append_fixed(kTime, time, out);
  return time.is_utc || PyDateTime_DATE_GET_TZINFO(object) == Py_None;
}

nb::object take_time(const char*& at, uint8_t tag) {
  const auto time = take_fixed<Time>(at);
  if (tag == kDate) return checked(PyDate_FromDate(time.year, time.month, time.day));
  return checked(PyDateTimeAPI->DateTime_FromDateAndTimeAndFold(
      time.year, time.month, time.day, time.hour, time.minute, time.second, time.microsecond,
      time.is_utc ? PyDateTime_TimeZone_UTC : Py_None, time.fold, PyDateTimeAPI->DateTimeType));
}

}  // namespace

ItemWriter::ItemWriter(nb::object dumps) : dumps_(std::move(dumps)) { import_datetime(); }

void ItemWriter::append(nb::handle item, Bytes& out) {
  const size_t start = out.size();
  limit_ = start + kLargestItem;
  mutables_.clear();
  if (append_object(item.ptr(), 0, out)) return;
  out.truncate(start);
  out.push(kPickle);
  const nb::object pickled = dumps_(item);
  out.append(nb::cast<View>(pickled));
}

// No Python code runs in here, so nothing that is being walked can change.
bool ItemWriter::append_object(PyObject* object, int depth, Bytes& out) {
  if (PyUnicode_CheckExact(object)) return append_text(object, out);
  if (PyLong_CheckExact(object)) {
    int overflow;
    append_integer(PyLong_AsLongLongAndOverflow(object, &overflow), out);
    return overflow == 0;
  }
  if (PyTuple_CheckExact(object) || PyDict_CheckExact(object) || PyList_CheckExact(object)) {
    return depth < kMostNesting && append_container(object, depth, out);
  }
  if (PyFloat_CheckExact(object)) {
    append_fixed(kFloat, PyFloat_AS_DOUBLE(object), out);
  } else if (object == Py_None) {
    out.push(kNone);
  } else if (PyBool_Check(object)) {
    out.push(object == Py_True ? kTrue : kFalse);
  } else if (PyBytes_CheckExact(object) && std::cmp_less(PyBytes_GET_SIZE(object), kLargestItem)) {
    append_head(kBytes, PyBytes_GET_SIZE(object), out);
    out.append(View(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object)));
  } else {
    return (PyDate_CheckExact(object) || PyDateTime_CheckExact(object)) && append_time(object, out);
  }
  return true;
}

bool ItemWriter::append_container(PyObject* container, int depth, Bytes& out) {
  const auto append_member = [&](PyObject* member) {
    return append_object(member, depth + 1, out) && out.size() < limit_;
  };
  if (depth > 0 && !PyTuple_CheckExact(container) && !is_new(container)) return false;
  if (PyDict_CheckExact(container)) {
    append_head(kDict, PyDict_GET_SIZE(container), out);
    PyObject* key;
    PyObject* value;
    for (Py_ssize_t at = 0; PyDict_Next(container, &at, &key, &value);) {
      if (!append_member(key) || !append_member(value)) return false;
    }
    return true;
  }
  const size_t size = PySequence_Fast_GET_SIZE(container);
  append_head(PyTuple_CheckExact(container) ? kTuple : kList, size, out);
  PyObject** const members = PySequence_Fast_ITEMS(container);
  return std::all_of(members, members + size, append_member);
}

bool ItemWriter::is_new(PyObject* container) {
  if (std::ranges::find(mutables_, container) != mutables_.end()) return false;
  mutables_.push_back(container);
  return mutables_.size() <= kMostMutables;
}

ItemReader::ItemReader(nb::object loads) : loads_(std::move(loads)) { import_datetime(); }

nb::object ItemReader::read(PaddedView item) {
  const char* at = item.data();
  if (*at == kPickle) return loads_(nb::bytes(at + 1, item.size() - 1));
  return read_object(at);
}

nb::object ItemReader::read_object(const char*& at) {
  const auto tag = take_fixed<uint8_t>(at);
  if (tag < kNone) return checked(PyLong_FromLongLong(take_integer(at, tag - kInteger)));
  switch (tag) {
    case kNone:
      return nb::none();
    case kFalse:
    case kTrue:
      return nb::bool_(tag == kTrue);
    case kFloat:
      return checked(PyFloat_FromDouble(take_fixed<double>(at)));
    case kBytes: {
      const size_t size = take_size(at);
      return nb::bytes(std::exchange(at, at + size), size);
    }
    case kDate:
    case kTime:
      return take_time(at, tag);
    case kTuple:
    case kList: {
      const size_t size = take_size(at);
      nb::object sequence = checked(tag == kTuple ? PyTuple_New(size) : PyList_New(size));
      for (size_t i = 0; i < size; ++i) {
        PyObject* const member = read_object(at).release().ptr();
        PySequence_Fast_ITEMS(sequence.ptr())[i] = member;
      }
      return sequence;
    }
    case kDict:
      return read_dict(at);
    default:
      return take_text(at, tag);
  }
}

nb::object ItemReader::read_dict(const char*& at) {
  nb::object dict = checked(PyDict_New());
  for (size_t left = take_size(at); left > 0; --left) {
    const nb::object key = read_name(at);
    if (PyDict_SetItem(dict.ptr(), key.ptr(), read_object(at).ptr()) != 0) throw nb::python_error();
  }
  return dict;
}

nb::object ItemReader::read_name(const char*& at) {
  const size_t size = static_cast<uint8_t>(at[1]);
  if (at[0] != kAscii || size > kLongestName) return read_object(at);
  const auto name = PaddedView::of_padded_memory(at + 2, size);
  nb::object& recent = names_[hash_bytes(name, 0) % names_.size()];
  const auto text_of = [](PyObject* text) {
    return View(static_cast<const char*>(PyUnicode_DATA(text)), PyUnicode_GET_LENGTH(text));
  };
  if (recent.is_valid() && text_of(recent.ptr()) == name) {
    at = end_of(name);
  } else {
    recent = read_object(at);
  }
  return recent;
}

}  // namespace streamsort
