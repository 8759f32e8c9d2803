// A collation, or key type: a way to compare a piece of a key.
//
// A collation compares nothing itself. It appends bytes that give its order under memcmp, and no
// such encoding is a prefix of another. So encodings can be joined to compare several fields, and
// inverted to reverse the order.
//
// To add one, define it in a file in collations/ and name it in collations/list.def.
#pragma once

#include "base/memory.h"

namespace streamsort {

struct Collation {
  const char* name;
  void (*append)(PaddedView text, uint64_t seed, Bytes& out);

  // How the filter offers it, if it does: as -n, as --numeric-sort, and in --help.
  const char* letter = "";
  const char* option = "";
  const char* help = "";
  // It reads a value from the field, so GNU sort refuses it beside another collation, -d or -i.
  bool exclusive = false;
  // It uses `seed`, which is drawn at random or from --random-source.
  bool seeded = false;
};

#define COLLATION(name) extern const Collation name;
#include "keys/collations/list.def"
#undef COLLATION

inline constexpr const Collation* kCollations[] = {
#define COLLATION(name) &name,
#include "keys/collations/list.def"
#undef COLLATION
};

constexpr uint8_t kEscapeInText = 1;

[[gnu::noinline]] inline void append_escaped(View text, Bytes& out) {
  for (const uint8_t byte : text) {
    if (byte <= kEscapeInText) out.push(kEscapeInText);
    out.push(byte <= kEscapeInText ? byte + 1 : byte);
  }
}

// The encoding of byte order. Its only zero byte is its last: 0 becomes 1 1, and 1 becomes 1 2.
[[gnu::always_inline]] inline void append_terminated(PaddedView text, Bytes& out) {
  if (has_byte_below(text, kEscapeInText + 1)) [[unlikely]] {
    append_escaped(text, out);
    out.push(0);
  } else {
    *copy_padded(out.extend(text.size() + 1), text) = 0;
  }
}

}  // namespace streamsort
