#include "keys/order.h"

#include "base/ascii.h"

namespace streamsort {
namespace {

// The first blank from `at` on, or the end of the key.
inline size_t find_blank(PaddedView key, size_t at) {
#ifdef __SSE2__
  for (; at < key.size(); at += kVectorSize) {
    const auto bytes = load<__m128i>(key.data() + at);
    const auto equal_to = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    if (const int hits = _mm_movemask_epi8(equal_to(' ') | equal_to('\t') | equal_to('\n'))) {
      return std::min(key.size(), at + __builtin_ctz(hits));
    }
  }
  return key.size();
#else
  while (at < key.size() && !is_blank(key[at])) ++at;
  return at;
#endif
}

// Where the field that starts at `at` ends.
inline size_t field_end(PaddedView key, size_t at, View separator) {
  if (separator.size() == 1) return find_in(key, at, separator[0]);
  if (!separator.empty()) return std::min(key.find(separator, at), key.size());
  while (at < key.size() && is_blank(key[at])) ++at;
  return find_blank(key, at);
}

// Where a field starts, or the end of the key if it has fewer fields.
inline size_t field_start(PaddedView key, size_t field, View separator) {
  size_t at = 0;
  for (; field > 1 && at < key.size(); --field) {
    at = field_end(key, at, separator) + separator.size();
  }
  return std::min(at, key.size());
}

inline size_t advance(View key, size_t at, bool skip_blanks, size_t bytes) {
  while (skip_blanks && at < key.size() && is_blank(key[at])) ++at;
  return at + std::min(bytes, key.size() - at);
}

bool is_kept(char c, Keep keep) {
  if (keep == Keep::dictionary) return is_letter(c) || is_digit(c) || is_blank(c);
  return keep == Keep::all || is_printable(c);
}

// The text as -d, -i and -f see it, up to `most` bytes.
[[gnu::noinline]] PaddedView translated(View text, const KeyField& field, size_t most,
                                        Bytes& scratch) {
  scratch.clear();
  if (field.keep == Keep::all && field.fold_case) {  // in a loop that the compiler can vectorise
    text = text.substr(0, most);
    std::ranges::transform(text, scratch.extend(text.size()), [](char c) {
      return static_cast<char>(c >= 'a' && c <= 'z' ? c - kLowerCaseBit : c);
    });
    return scratch.view();
  }
  for (const char c : text) {
    if (scratch.size() == most) break;
    if (is_kept(c, field.keep)) scratch.push(field.fold_case ? to_upper(c) : c);
  }
  return scratch.view();
}

// What a key field compares, given its part of an outline that is not the key's own text.
[[gnu::noinline]] PaddedView unmasked(PaddedView outline, const Key& key, const KeyField& field,
                                      Bytes& scratch) {
  const PaddedView text = key.text.substr(outline.data() - key.outline.data(), outline.size());
  translated(text, field, SIZE_MAX, scratch);
  // Across fields, "a,b",c and a,"b,c" have one text, but must not be one key.
  const bool spans_fields = field.end.field != field.start.field || field.end.field == 0;
  if (spans_fields && field.collation == &kByteOrder && field.keep == Keep::all &&
      text != outline) {
    scratch.push(0);
    for (size_t i = 0; i < text.size(); ++i) scratch.push(text[i] == outline[i] ? '.' : '"');
  }
  return scratch.view();
}

// Whole lines compare as key and then rest, as long as the tab that ends the key is smaller than
// any byte that could continue it. Such bytes are rare, so most lines are their own key.
size_t append_key_then_tab(PaddedView key, View line, size_t last_field_start, Bytes& out) {
  constexpr uint8_t kEscape = '\t' + 1;
  const PaddedView last_field = key.after(last_field_start);
  if (!has_byte_below(last_field, kEscape + 1)) return line.size();
  out.append(key.first(last_field_start));
  for (const uint8_t byte : last_field) {
    if (byte <= kEscape) out.push(kEscape);
    out.push(byte);
  }
  out.append(line.substr(key.size()));
  return 0;
}

}  // namespace

[[gnu::flatten]] std::optional<PaddedView> Order::find(const KeyField& field,
                                                       PaddedView key) const {
  const Position& from = field.start;
  const Position& to = field.end;
  const size_t first = field_start(key, from.field, separator);
  const size_t start = advance(key, first, from.skip_blanks, from.byte > 0 ? from.byte - 1 : 0);
  if (start == key.size()) return {};
  size_t end = key.size();
  if (to.field > 0) {
    const size_t last = to.field == from.field ? first : field_start(key, to.field, separator);
    end =
        to.byte > 0 ? advance(key, last, to.skip_blanks, to.byte) : field_end(key, last, separator);
  }
  return key.first(std::max(start, end)).after(start);
}

inline void Order::append_field(const KeyField& field, const Key& key, size_t bytes_wanted,
                                Bytes& out, Bytes& scratch) const {
  constexpr uint8_t kMissing = 0;
  constexpr uint8_t kPresent = 1;
  const size_t start = out.size();
  const auto found = find(field, key.outline);
  if (missing_first) out.push(found ? kPresent : kMissing);
  // In any other collation, the end of a text may bear on the start of its encoding.
  const size_t most = field.collation == &kByteOrder ? bytes_wanted : SIZE_MAX;
  PaddedView text = found.value_or(PaddedView());
  if (found && key.outline.data() != key.text.data()) {
    text = unmasked(text, key, field, scratch);
  } else if (field.fold_case || field.keep != Keep::all) {
    text = translated(text, field, most, scratch);
  }
  field.collation->append(text.substr(0, most), random_seed, out);
  if (field.reverse) out.invert_from(start);
}

[[gnu::flatten]] void Order::append_fields(const Key& key, size_t count, Bytes& out,
                                           Bytes& scratch) const {
  for (size_t i = 0; i < count; ++i) append_field(fields[i], key, SIZE_MAX, out, scratch);
}

void Order::append_start_of_key(PaddedView key, PaddedView line, size_t size, Bytes& out,
                                Bytes& scratch) const {
  const size_t end = out.size() + size;
  for (const KeyField& field : fields) {
    if (out.size() < end) append_field(field, Key::as_written(key), size, out, scratch);
  }
  line = line.substr(0, size);
  const size_t overlap = append_last_resort(key.substr(0, size), line, line, out);
  out.append(line.first(overlap));
  out.truncate(std::min(out.size(), end));
}

size_t Order::append_last_resort(PaddedView key, PaddedView line, View data, Bytes& out) const {
  if (last_resort == LastResort::none) return 0;
  if (reverse_last_resort) {
    const size_t start = out.size();
    append_terminated(key, out);
    if (last_resort == LastResort::key_then_line) append_terminated(line.after(key.size()), out);
    out.invert_from(start);
    return 0;
  }
  if (last_resort == LastResort::key) {
    if (key.data() == data.data()) return key.size();
    out.append(key);
    return 0;
  }
  if (tab_fields > 0)
    return append_key_then_tab(key, line, field_start(key, tab_fields, "\t"), out);
  append_terminated(key, out);
  return line.size();
}

}  // namespace streamsort
