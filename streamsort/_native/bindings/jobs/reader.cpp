#include "bindings/jobs/reader.h"

#include "bindings/jobs/python_json.h"

namespace streamsort {
namespace {

View without_line_end(View line) {
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

View up_to_tab(View text) {
  return between(text.data(), find_byte(text.data(), end_of(text), '\t'));
}

// No object if it is not UTF-8.
nb::object as_text(View line) {
  PyObject* text = PyUnicode_DecodeUTF8(line.data(), static_cast<Py_ssize_t>(line.size()), nullptr);
  if (!text) PyErr_Clear();
  return nb::steal(text);
}

}  // namespace

nb::object Reader::next_line() {
  line_ = next_of(lines_);
  if (!line_) return {};
  ++count_;
  if (!PyBytes_CheckExact(line_.ptr())) {
    return as_pair(call(read_, line_.attr("rstrip")(nb::bytes("\r\n"))));
  }
  View line(PyBytes_AS_STRING(line_.ptr()), PyBytes_GET_SIZE(line_.ptr()));
  if (batch_ending_.empty() || !line.ends_with(batch_ending_))
    return decode(without_line_end(line));
  line.remove_suffix(batch_ending_.size());
  batch_key_ = up_to_tab(line);
  batch_values_ = line.substr(batch_key_.size());
  latest_value_ = {};
  return batch_values_.empty() ? decode(line) : next_in_batch();
}

// Counts repeat, and an integer cannot be changed by whoever gets it.
bool Reader::repeats_an_integer() const {
  const size_t size = latest_value_.size();
  if (size == 0 || decoding == Decoding::kUnknown || !PyLong_CheckExact(value_of(pair_).ptr())) {
    return false;
  }
  const bool ends_there =
      batch_values_.size() == size || (batch_values_.size() > size && batch_values_[size] == '\t');
  return ends_there &&
         std::ranges::mismatch(latest_value_, batch_values_).in1 == latest_value_.end();
}

nb::object Reader::next_in_batch() {
  if (repeats_an_integer()) {
    batch_values_.remove_prefix(latest_value_.size());
    return pair_;
  }
  const View value = batch_values_.substr(0, 1 + up_to_tab(batch_values_.substr(1)).size());
  batch_values_.remove_prefix(value.size());
  if (decoding == Decoding::kJson) {
    pair_ = decode_json(batch_key_, value.substr(1));
  } else {
    pair_ = decode(std::string(batch_key_).append(value));
  }
  latest_value_ = value;
  return pair_;
}

nb::object Reader::decode(View line) {
  if (decoding == Decoding::kBytesValue) return pair_of(nb::none(), bytes_of(line));
  if (decoding == Decoding::kTextValue) {
    if (const nb::object text = as_text(line)) return pair_of(nb::none(), text);
  }
  if (decoding == Decoding::kJson) {
    const View key = up_to_tab(line);
    if (key.size() < line.size()) return decode_json(key, line.substr(key.size() + 1));
  }
  return as_pair(call(read_, bytes_of(line)));
}

nb::object Reader::decode_json(View key, View value) {
  if (!key_ || key != encoded_key_) {
    key_ = load(key);
    encoded_key_ = key;
  }
  return pair_of(key_, load(value));
}

nb::object Reader::load(View text) const {
  if (nb::object value = parse_json(text)) return value;
  return call(loads_, bytes_of(text));
}

}  // namespace streamsort
