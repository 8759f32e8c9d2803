// Ways to compare a piece of a key. Each appends bytes that give its order under memcmp. No
// result is a prefix of another, so results can be joined, and inverted to reverse the order.
#pragma once

#include "decimal.h"
#include "memory.h"

namespace streamsort {

// Byte order, of a padded string. The result holds one zero byte, its last.
inline void append_terminated(View text, Bytes& out) {
  if (!has_byte_below(text, 2)) {
    copy_padded(out.extend(text.size()), text);
  } else {
    for (const uint8_t byte : text) {
      if (byte < 2) out.push(1);
      out.push(byte < 2 ? byte + 1 : byte);
    }
  }
  out.push(0);
}

void append_gnu_numeric(View text, Bytes& out);      // -n
void append_general_numeric(View text, Bytes& out);  // -g
void append_human_numeric(View text, Bytes& out);    // -h
void append_month(View text, Bytes& out);            // -M
void append_version(View text, Bytes& out);          // -V
// KeyFieldBasedComparator's `n`, which skips no blanks.
void append_hadoop_numeric(View text, Bytes& out);
void append_decimal(const Decimal& number, Bytes& out);

}  // namespace streamsort
