#include "keys/partitioner.h"

namespace streamsort {
namespace {

constexpr uint32_t kJavaMultiplier = 31;

constexpr uint32_t kReplacement = 0xfffd;
constexpr View kReplacementInUtf8 = "\xef\xbf\xbd";
constexpr uint32_t kHighSurrogates = 0xd800;
constexpr uint32_t kLowSurrogates = 0xdc00;
constexpr uint32_t kPastSurrogates = 0xe000;
constexpr uint32_t kPastOneUnit = 0x10000;  // from here on, UTF-16 needs two surrogates

bool is_ascii(char c) { return static_cast<uint8_t>(c) < 0x80; }

uint32_t add_signed_bytes(uint32_t hash, View text) {
  for (const char c : text) hash = kJavaMultiplier * hash + static_cast<int8_t>(c);
  return hash;
}

// Removes one character of UTF-8. As in Java, the longest start of a sequence that could have
// been valid becomes one replacement character, and so does an encoded surrogate.
uint32_t take_character(View& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return kReplacement;
  int following = 1;
  if (lead >= 0xe0) following = 2;
  if (lead >= 0xf0) following = 3;
  // The range of the second byte rules out overlong forms, and characters past Unicode's last.
  uint8_t least = 0x80;
  uint8_t most = 0xbf;
  if (lead == 0xe0) least = 0xa0;
  if (lead == 0xf0) least = 0x90;
  if (lead == 0xf4) most = 0x8f;
  uint32_t character = lead & (0x3f >> following);
  for (; following > 0; --following) {
    if (text.empty()) return kReplacement;
    const auto next = static_cast<uint8_t>(text[0]);
    if (next < least || next > most) return kReplacement;
    character = character << 6 | (next & 0x3f);
    text.remove_prefix(1);
    least = 0x80;
    most = 0xbf;
  }
  return character >= kHighSurrogates && character < kPastSurrogates ? kReplacement : character;
}

// The key after a round trip through a Java string.
Bytes as_java_decodes(View text) {
  Bytes decoded;
  while (!text.empty()) {
    const char* start = text.data();
    const bool replaced = take_character(text) == kReplacement;
    decoded.append(replaced ? kReplacementInUtf8 : between(start, text.data()));
  }
  return decoded;
}

uint32_t hash_of_bytes(PaddedView key, const Partitioner&) { return add_signed_bytes(1, key); }

uint32_t hash_of_fields(PaddedView key, const Partitioner& partitioner) {
  std::optional<Bytes> decoded;
  if (!std::all_of(key.begin(), key.end(), is_ascii)) {
    key = decoded.emplace(as_java_decodes(key)).view();
  }
  uint32_t hash = 0;
  for (const KeyField& field : partitioner.fields.fields) {
    if (const auto text = partitioner.fields.find(field, key)) hash = add_signed_bytes(hash, *text);
  }
  return hash;
}

uint32_t hash_of_string(PaddedView key, const Partitioner&) {
  uint32_t hash = 0;
  while (!key.empty()) {
    uint32_t unit = take_character(key);
    if (unit >= kPastOneUnit) {
      hash = kJavaMultiplier * hash + kHighSurrogates + ((unit - kPastOneUnit) >> 10);
      unit = kLowSurrogates + (unit & 0x3ff);
    }
    hash = kJavaMultiplier * hash + unit;
  }
  return hash;
}

uint32_t last_partition(PaddedView, const Partitioner& partitioner) {
  return partitioner.count - 1;
}

}  // namespace

const Hash kBytesHash = {hash_of_bytes};
const Hash kFieldsHash = {hash_of_fields};
const Hash kStringHash = {hash_of_string};
const Hash kLastHash = {last_partition};

}  // namespace streamsort
