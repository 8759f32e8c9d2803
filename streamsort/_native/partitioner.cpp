#include "partitioner.h"

#include "msgpack.h"

namespace streamsort {
namespace {

constexpr uint32_t kReplacement = 0xfffd;

uint32_t hash_signed_bytes(uint32_t hash, View text) {
  for (const char c : text) hash = 31 * hash + static_cast<uint32_t>(static_cast<int8_t>(c));
  return hash;
}

// Removes one character of UTF-8. As in Java, the longest start of a sequence that could have
// been valid becomes one replacement character, and so does an encoded surrogate.
uint32_t take_character(View& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return kReplacement;
  int following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  uint32_t character = lead & (0x3f >> following);
  uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t most = lead == 0xf4 ? 0x8f : 0xbf;
  for (; following--; least = 0x80, most = 0xbf) {
    const auto next = static_cast<uint8_t>(text.empty() ? 0 : text[0]);
    if (next < least || next > most) return kReplacement;
    character = character << 6 | (next & 0x3f);
    text.remove_prefix(1);
  }
  return character >= 0xd800 && character < 0xe000 ? kReplacement : character;
}

uint32_t hash_java_string(View text) {
  uint32_t hash = 0;
  while (!text.empty()) {
    uint32_t unit = take_character(text);
    if (unit >= 0x10000) {
      hash = 31 * hash + 0xd800 + ((unit - 0x10000) >> 10);
      unit = 0xdc00 + (unit & 0x3ff);
    }
    hash = 31 * hash + unit;
  }
  return hash;
}

// The key after a round trip through a Java string.
Bytes as_java_decodes(View text) {
  Bytes decoded;
  while (!text.empty()) {
    const char* start = text.data();
    const bool replaced = take_character(text) == kReplacement;
    decoded.append(replaced ? "\xef\xbf\xbd" : between(start, text.data()));
  }
  return decoded;
}

uint32_t hash_fields(const Order& order, View key) {
  std::optional<Bytes> decoded;
  if (std::any_of(key.begin(), key.end(), [](char c) { return c & 0x80; })) {
    key = decoded.emplace(as_java_decodes(key)).view();
  }
  uint32_t hash = 0;
  for (const KeyField& field : order.fields) {
    hash = hash_signed_bytes(hash, order.slice(field, key).value_or(""));
  }
  return hash;
}

uint32_t hash_code(const Partitioner& partitioner, View key) {
  switch (partitioner.hash) {
    case Partitioner::Hash::int32:
      return static_cast<uint32_t>(load_big_endian(key.data(), 4));
    case Partitioner::Hash::fields:
      return hash_fields(partitioner.fields, key);
    case Partitioner::Hash::string:
      return hash_java_string(key);
    case Partitioner::Hash::msgpack: {
      Bytes value;
      msgpack::append_key(key, value);
      return hash_signed_bytes(1, value.view());
    }
    case Partitioner::Hash::last:
      return partitioner.count - 1;
    default:
      return hash_signed_bytes(1, key);
  }
}

}  // namespace

uint32_t Partitioner::partition(View key) const {
  return (hash_code(*this, key) & INT32_MAX) % count;
}

}  // namespace streamsort
