#include "formats/rows/json_strings.h"

#include <charconv>

#include "base/ascii.h"
#include "base/utf8.h"

namespace streamsort {
namespace {

constexpr View kEscapeLetters = "\"\\bfnrt/";
constexpr View kEscapedBytes = "\"\\\b\f\n\r\t/";
constexpr size_t kHexDigits = 4;
constexpr uint32_t kHighSurrogates = 0xd800;
constexpr uint32_t kLowSurrogates = 0xdc00;
constexpr uint32_t kSurrogatesOfEachKind = 0x400;
constexpr uint32_t kPastOneUnit = 0x10000;

bool is_escape_letter(char c) {
  return std::ranges::find(kEscapeLetters, c) != kEscapeLetters.end();
}
bool is_hex_digit(char c) { return is_digit(c) || (to_upper(c) >= 'A' && to_upper(c) <= 'F'); }

uint32_t take_unit(View& text) {
  uint32_t unit = 0;
  std::from_chars(text.data(), text.data() + kHexDigits, unit, 16);
  text.remove_prefix(kHexDigits);
  return unit;
}

// Removes the digits after \u, and a second escape if the two are a pair.
uint32_t take_character(View& text) {
  const uint32_t first = take_unit(text);
  View rest = text;
  if (first - kHighSurrogates >= kSurrogatesOfEachKind || !take(rest, "\\u")) return first;
  const uint32_t second = take_unit(rest);
  if (second - kLowSurrogates >= kSurrogatesOfEachKind) return first;
  text = rest;
  return kPastOneUnit + (first - kHighSurrogates) * kSurrogatesOfEachKind + second - kLowSurrogates;
}

void append_unit(uint32_t unit, Bytes& out) {
  out.append("\\u");
  for (int shift = 12; shift >= 0; shift -= 4) out.push("0123456789abcdef"[unit >> shift & 0xf]);
}

bool starts_with_surrogate(View text) {
  return text.size() >= 3 && text[0] == '\xed' && (text[1] & 0xe0) == 0xa0 &&
         (text[2] & 0xc0) == 0x80;
}

}  // namespace

size_t size_of_escape(const char* backslash) {
  if (backslash[1] != 'u') return is_escape_letter(backslash[1]) ? 2 : 0;
  return std::all_of(backslash + 2, backslash + 2 + kHexDigits, is_hex_digit) ? 2 + kHexDigits : 0;
}

PaddedView unescaped(View written, Bytes& scratch) {
  scratch.clear();
  for (;;) {
    scratch.append(take_while(written, [](char c) { return c != '\\'; }));
    if (!take(written, '\\')) return scratch.view();
    if (take(written, 'u')) {
      append_utf8(take_character(written), scratch);
    } else {
      scratch.push(kEscapedBytes[kEscapeLetters.find(written[0])]);
      written.remove_prefix(1);
    }
  }
}

void append_json_escape(uint32_t character, Bytes& out) {
  const size_t found = character < 0x80 ? kEscapedBytes.find(character) : View::npos;
  if (found != View::npos) {
    out.push('\\');
    out.push(kEscapeLetters[found]);
  } else if (character < kPastOneUnit) {
    append_unit(character, out);
  } else {
    append_unit(kHighSurrogates + (character - kPastOneUnit) / kSurrogatesOfEachKind, out);
    append_unit(kLowSurrogates + (character - kPastOneUnit) % kSurrogatesOfEachKind, out);
  }
}

void append_json_string(View text, Bytes& out) {
  out.push('"');
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if (starts_with_surrogate(text.substr(i))) {
      append_unit(0xd000 | (text[i + 1] & 0x3f) << 6 | (text[i + 2] & 0x3f), out);
      i += 2;
    } else if (byte >= ' ' && byte != '"' && byte != '\\') {
      out.push(byte);
    } else {
      append_json_escape(byte, out);
    }
  }
  out.push('"');
}

}  // namespace streamsort
