#include "join/side.h"

namespace streamsort {
namespace {

bool is_spelt_plainly(const Value& value, Bytes& out) {
  if (value.kind != Value::Kind::number) return value.kind <= Value::Kind::text;
  const size_t start = out.size();
  append_plain(value.number, out);
  const bool is_plain = out.view().after(start) == value.cell.text;
  out.truncate(start);
  return is_plain;
}

}  // namespace

void JoinSide::append_spellings(std::span<const Column> keys, std::span<const Value> values,
                                Bytes& out) const {
  const size_t start = out.size();
  uint8_t flags = 0;
  out.extend(sizeof(uint32_t));
  for (size_t key = 0; key < keys.size(); ++key) {
    const Value& value = values[key];
    if (is_marker(key, value)) {
      flags |= kHasSpellings | kHasMarker;
      append_packed(Cell{value.cell.text, Cell::Type::string}, out);
    } else if (keys[key].reading == Column::Reading::any && !is_spelt_plainly(value, out)) {
      flags |= kHasSpellings;
      append_packed(Cell{value.cell.text, Cell::Type::field}, out);
    } else {
      append_packed(Cell{}, out);
    }
  }
  store(out.data() + start, static_cast<uint32_t>(out.size() - start - sizeof(uint32_t)));
  out.data()[start - 1] |= static_cast<char>(flags);
  if (flags == 0) out.truncate(start);
}

}  // namespace streamsort
