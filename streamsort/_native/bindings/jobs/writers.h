// A task's pairs as lines, or as the batches that mrjob/batches.py describes.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "bindings/jobs/iterator.h"

namespace streamsort {

// What can be done without a protocol's own function for encoding a key or a value.
enum class Shortcut {
  kJson,
  kRememberScalars,  // equal texts are spelt alike, and so are equal integers
  kRememberTuples,   // and so are equal tuples of these
};

class Speller {
 public:
  Speller(nb::object dumps, Shortcut shortcut) : dumps_(std::move(dumps)), shortcut_(shortcut) {}

  void append(nb::handle value, Bytes& out);
  nb::handle dumps() const { return dumps_; }
  size_t memory() const { return memory_; }
  void forget() {
    remembered_.clear();
    memory_ = 0;
  }

 private:
  bool can_remember(nb::handle value) const;

  nb::object dumps_;
  Shortcut shortcut_;
  nb::dict remembered_;
  size_t memory_ = 0;
};

class JsonLines : public Iterator {
 public:
  JsonLines(nb::handle pairs, nb::object dumps)
      : pairs_(iterator_of(pairs)), speller_(std::move(dumps), Shortcut::kJson) {}

  nb::object next();
  std::array<nb::handle, 2> held() const { return {pairs_, speller_.dumps()}; }

 private:
  nb::object pairs_;
  Speller speller_;
  Bytes line_;
};

// For each encoded key, its encoded values.
class Batches {
 public:
  Batches(nb::object dump_key, nb::object dump_value, Shortcut shortcut, size_t memory);

  // Takes pairs until they end, which gives None, or until what is held must be released. That
  // gives what must be written next: nothing, or a line that cannot be part of a batch.
  nb::object fill(nb::handle pairs);
  // Any thread may call these two during `fill`, which returns after its next pair once stopped.
  void stop() { is_stopped_ = true; }
  // Gives all that is held to `write`, and returns how many fewer lines and bytes that took than a
  // line for each pair.
  std::pair<size_t, ptrdiff_t> release(nb::handle write, View ending);

 private:
  struct Held {
    std::string text;  // the key, and each value after a tab
    size_t key_size;
  };
  struct Slot {
    uint32_t hash;
    uint32_t number;  // counting from 1
  };

  // A pair in `pending_text_`, where its key is followed by a tab and its value.
  struct Pending {
    uint32_t hash;
    size_t start, key_size, size;
  };

  void file_pending();
  const Held* likely_holder(uint32_t hash) const;
  std::string& text_for(PaddedView key, uint32_t hash);
  void grow();

  Speller keys_, values_;
  Shortcut shortcut_;
  size_t most_memory_;
  size_t memory_ = 0;
  bool is_stopped_ = false;
  Bytes pending_text_;
  std::vector<Pending> pending_;
  std::vector<Held> held_;
  std::vector<Slot> slots_;
};

}  // namespace streamsort
