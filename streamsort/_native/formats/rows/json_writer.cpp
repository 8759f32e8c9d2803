// Writes JSON Lines.
#include "formats/rows/json_strings.h"
#include "formats/rows/json_values.h"
#include "formats/rows/row_writer.h"

namespace streamsort {
namespace {

class JsonWriter final : public RowWriter {
 public:
  JsonWriter(const std::vector<std::string>& names, DecimalMark mark) : mark_(mark) {
    for (const std::string& name : names) {
      Bytes& start = member_starts_.emplace_back();
      start.push(',');
      append_json_string(name, start);
      start.push(':');
    }
  }

  bool needs_utf8() const override { return true; }

  void write(std::span<const Cell> cells, Bytes& out, Bytes& scratch) const override {
    const size_t opening = out.size();
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].type == Cell::Type::absent) continue;
      const PaddedView start = member_starts_[i].view();
      copy_padded(out.extend(start.size()), start);
      const auto [kind, text] = json_value(cells[i], mark_, scratch);
      if (kind == JsonValue::Kind::other) {
        copy_padded(out.extend(text.size()), text);
      } else if (kind == JsonValue::Kind::null) {
        out.append("null");
      } else if (has_byte_below(text, ' ') || holds_any(text, '"', '\\', '\xed')) {
        append_json_string(text, out);
      } else {
        char* const at = out.extend(text.size() + 2);
        *at = '"';
        *copy_padded(at + 1, text) = '"';
      }
    }
    if (out.size() == opening) out.push(',');
    out.data()[opening] = '{';
    out.append("}\n");
  }

 private:
  std::vector<Bytes> member_starts_;
  DecimalMark mark_;
};

}  // namespace

std::shared_ptr<RowWriter> json_writer(const std::vector<std::string>& names, DecimalMark mark) {
  return std::make_shared<JsonWriter>(names, mark);
}

}  // namespace streamsort
