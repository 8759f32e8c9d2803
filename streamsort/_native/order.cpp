#include "order.h"

#include "collation.h"
#include "msgpack.h"

namespace streamsort {
namespace {

inline size_t field_end(View key, size_t at, View separator) {
  if (separator.size() == 1) {
    const char* found = find_byte(key.data() + at, end_of(key) + kPadding / 2, separator[0]);
    return std::min<size_t>(key.size(), found - key.data());
  }
  if (!separator.empty()) return std::min(key.find(separator, at), key.size());
  View rest = key.substr(at);
  take_while(rest, is_blank);
  take_while(rest, [](char c) { return !is_blank(c); });
  return key.size() - rest.size();
}

// Where a field starts, or the end of the key if it has fewer fields.
inline size_t field_start(View key, size_t field, View separator) {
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

View translated(View text, const KeyField& field, Bytes& scratch) {
  scratch.clear();
  for (const char c : text) {
    if (field.keep == Keep::dictionary && !(is_letter(c) || is_digit(c) || is_blank(c))) continue;
    if (field.keep == Keep::printable && !(c >= ' ' && c <= '~')) continue;
    scratch.push(field.fold_case && is_letter(c) ? c & ~32 : c);
  }
  return scratch.view();
}

void append_collated(View text, Collation collation, uint64_t seed, Bytes& out) {
  switch (collation) {
    case Collation::bytes:
      return append_terminated(text, out);
    case Collation::gnu_numeric:
      return append_gnu_numeric(text, out);
    case Collation::general_numeric:
      return append_general_numeric(text, out);
    case Collation::human_numeric:
      return append_human_numeric(text, out);
    case Collation::month:
      return append_month(text, out);
    case Collation::version:
      return append_version(text, out);
    case Collation::hadoop_numeric:
      return append_hadoop_numeric(text, out);
    case Collation::msgpack:
      return msgpack::append_key(text, out);
    case Collation::int32:
      return out.push(text[0] ^ 0x80), out.append(text.substr(1));
    case Collation::random:
      const size_t start = out.size();
      out.extend(8), append_terminated(text, out);
      return store(out.data() + start, hash_bytes(out.view().substr(start + 8), seed));
  }
}

// Whole lines compare as key and then rest, as long as the tab that ends the key is smaller than
// any byte that could continue it. Such bytes are rare, so most lines are their own key.
size_t append_key_then_tab(const Record& record, size_t last_field, Bytes& out) {
  constexpr uint8_t kEscape = '\t' + 1;
  const View field = record.key.substr(last_field);
  if (!has_byte_below(field, kEscape + 1)) return record.body.size();
  out.append(record.key.substr(0, last_field));
  for (const uint8_t byte : field) {
    if (byte <= kEscape) out.push(kEscape);
    out.push(byte);
  }
  out.append(record.body.substr(record.key.size()));
  return 0;
}

}  // namespace

std::optional<View> Order::slice(const KeyField& field, View key) const {
  const Position &from = field.start, &to = field.end;
  const size_t first = field_start(key, from.field, separator);
  const size_t start = advance(key, first, from.skip_blanks, from.byte ? from.byte - 1 : 0);
  if (start == key.size()) return {};
  size_t end = key.size();
  if (to.field) {
    const size_t last = to.field == from.field ? first : field_start(key, to.field, separator);
    end = to.byte ? advance(key, last, to.skip_blanks, to.byte) : field_end(key, last, separator);
  }
  return key.substr(start, std::max(start, end) - start);
}

void Order::append_fields(View key, size_t count, Bytes& out, Bytes& scratch) const {
  for (size_t i = 0; i < count; ++i) {
    const KeyField& field = fields[i];
    const size_t start = out.size();
    const auto found = slice(field, key);
    if (missing_first) out.push(found.has_value());
    View text = found.value_or(key.substr(key.size()));
    if (field.fold_case || field.keep != Keep::all) text = translated(text, field, scratch);
    append_collated(text, field.collation, random_seed, out);
    if (field.reverse) out.invert_from(start);
  }
}

size_t Order::append_last_resort(const Record& record, View data, Bytes& out) const {
  if (last_resort == LastResort::none) return 0;
  if (reverse_last_resort) {
    const size_t start = out.size();
    append_terminated(record.key, out);
    if (last_resort != LastResort::key) {
      append_terminated(record.body.substr(record.key.size()), out);
    }
    out.invert_from(start);
    return 0;
  }
  if (last_resort == LastResort::key) {
    if (record.key.data() == data.data()) return record.key.size();
    out.append(record.key);
    return 0;
  }
  if (tab_fields) {
    return append_key_then_tab(record, field_start(record.key, tab_fields, "\t"), out);
  }
  append_terminated(record.key, out);
  return record.body.size();
}

}  // namespace streamsort
