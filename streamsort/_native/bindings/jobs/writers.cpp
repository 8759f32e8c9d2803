#include "bindings/jobs/writers.h"

#include "bindings/jobs/python_json.h"

namespace streamsort {
namespace {

constexpr size_t kLongestBatch = 64 << 10;
constexpr size_t kFirstSlots = 64;
constexpr size_t kMostPending = 64;
// Rough costs in bytes, beyond the text itself.
constexpr size_t kCostOfAKey = 128;
constexpr size_t kCostOfRemembering = 200;
// Values are more often all different than keys are.
constexpr size_t kMemoryForValues = 256 << 10;

bool is_scalar(PyObject* value) {
  return PyUnicode_CheckExact(value) || PyLong_CheckExact(value) || value == Py_None;
}

bool has_separator(View text) { return text.find_first_of("\t\n\r") != View::npos; }

}  // namespace

void Speller::append(nb::handle value, Bytes& out) {
  if (shortcut_ == Shortcut::kJson) {
    const size_t start = out.size();
    if (append_json(value, out)) return;
    out.truncate(start);
  }
  if (!can_remember(value)) return out.append(nb::cast<View>(call(dumps_, value)));
  nb::object spelling = nb::borrow(PyDict_GetItem(remembered_.ptr(), value.ptr()));
  if (!spelling) {
    spelling = call(dumps_, value);
    remembered_[value] = spelling;
    memory_ += kCostOfRemembering + 2 * nb::len(spelling);
  }
  out.append(nb::cast<View>(spelling));
}

bool Speller::can_remember(nb::handle value) const {
  if (shortcut_ == Shortcut::kJson) return false;
  if (shortcut_ == Shortcut::kRememberTuples && PyTuple_CheckExact(value.ptr())) {
    PyObject** const members = PySequence_Fast_ITEMS(value.ptr());
    return std::all_of(members, members + PyTuple_GET_SIZE(value.ptr()), is_scalar);
  }
  return is_scalar(value.ptr());
}

nb::object JsonLines::next() {
  const nb::object pair = as_pair(next_of(pairs_));
  if (!pair) return {};
  line_.clear();
  speller_.append(key_of(pair), line_);
  line_.push('\t');
  speller_.append(value_of(pair), line_);
  line_.push('\n');
  return bytes_of(line_.view());
}

Batches::Batches(nb::object dump_key, nb::object dump_value, Shortcut shortcut, size_t memory)
    : keys_(std::move(dump_key), shortcut),
      values_(std::move(dump_value), shortcut),
      shortcut_(shortcut),
      most_memory_(memory) {}

nb::object Batches::fill(nb::handle pairs) {
  Bytes line;
  while (const nb::object pair = as_pair(next_of(pairs))) {
    line.clear();
    keys_.append(key_of(pair), line);
    const size_t key_size = line.size();
    line.push('\t');
    values_.append(value_of(pair), line);
    const PaddedView key = line.view().first(key_size);
    if (shortcut_ != Shortcut::kJson) {
      if (has_separator(key) || has_separator(line.view().after(key_size + 1))) {  // as a repr may
        line.push('\n');
        return bytes_of(line.view());
      }
      if (values_.memory() > kMemoryForValues) values_.forget();
    }
    const auto hash = static_cast<uint32_t>(hash_bytes(key, 0));
    pending_.push_back({hash, pending_text_.size(), key_size, line.size()});
    pending_text_.append(line.view());
    if (pending_.size() == kMostPending || pending_text_.size() > kLongestBatch) file_pending();
    if (is_stopped_ || memory_ + keys_.memory() > most_memory_) return nb::bytes("");
  }
  return nb::none();
}

// Finding a key's text takes three loads that each miss the cache, so many pairs make them
// together.
void Batches::file_pending() {
  while (2 * (held_.size() + pending_.size()) >= slots_.size()) grow();
  for (const Pending& pair : pending_) __builtin_prefetch(&slots_[pair.hash & (slots_.size() - 1)]);
  for (const Pending& pair : pending_) __builtin_prefetch(likely_holder(pair.hash));
  for (const Pending& pair : pending_) {
    if (const Held* held = likely_holder(pair.hash)) {
      __builtin_prefetch(held->text.data());
      __builtin_prefetch(held->text.data() + held->text.size());
    }
  }
  for (const Pending& pair : pending_) {
    const PaddedView line = pending_text_.view().substr(pair.start, pair.size);
    std::string& text = text_for(line.first(pair.key_size), pair.hash);
    const size_t capacity = text.capacity();
    text.append(line.after(pair.key_size));
    memory_ += text.capacity() - capacity;
  }
  pending_.clear();
  pending_text_.clear();
}

const Batches::Held* Batches::likely_holder(uint32_t hash) const {
  for (size_t i = hash;; ++i) {
    const Slot& slot = slots_[i & (slots_.size() - 1)];
    if (slot.number == 0) return nullptr;
    if (slot.hash == hash) return &held_[slot.number - 1];
  }
}

std::string& Batches::text_for(PaddedView key, uint32_t hash) {
  for (size_t i = hash;; ++i) {
    Slot& slot = slots_[i & (slots_.size() - 1)];
    if (slot.number == 0) {
      held_.push_back({std::string(key), key.size()});
      slot = {hash, static_cast<uint32_t>(held_.size())};
      memory_ += kCostOfAKey + key.size();
      return held_.back().text;
    }
    if (slot.hash != hash) continue;
    Held& held = held_[slot.number - 1];
    if (View(held.text.data(), held.key_size) == key) return held.text;
  }
}

void Batches::grow() {
  std::vector<Slot> larger(std::max(kFirstSlots, 2 * slots_.size()));
  for (const Slot& slot : slots_) {
    if (slot.number == 0) continue;
    size_t i = slot.hash;
    while (larger[i & (larger.size() - 1)].number != 0) ++i;
    larger[i & (larger.size() - 1)] = slot;
  }
  slots_ = std::move(larger);
}

std::pair<size_t, ptrdiff_t> Batches::release(nb::handle write, View ending) {
  file_pending();
  const std::vector<Held> released = std::exchange(held_, {});
  slots_.clear();
  memory_ = 0;
  keys_.forget();
  size_t lines_saved = 0;
  ptrdiff_t bytes_saved = 0;
  Bytes lines;
  for (const auto& [text, key_size] : released) {
    for (View rest = View(text).substr(key_size); !rest.empty();) {
      const View fields = rest.substr(0, rest.find('\t', kLongestBatch));
      rest.remove_prefix(fields.size());
      const size_t count = std::ranges::count(fields, '\t');
      lines.append(View(text).substr(0, key_size));
      lines.append(fields);
      const View line_end = count > 1 ? ending : "\n";
      lines.append(line_end);
      bytes_saved += count * (key_size + 1) - key_size - line_end.size();
      lines_saved += count - 1;
      if (lines.size() >= kLongestBatch) {
        call(write, bytes_of(lines.view()));
        lines.clear();
      }
    }
  }
  if (!lines.empty()) call(write, bytes_of(lines.view()));
  return {lines_saved, bytes_saved};
}

}  // namespace streamsort
