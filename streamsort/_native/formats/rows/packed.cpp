// Rows as one stage hands them to another. Each cell is its type, its size and its text.
#include "formats/rows/row_reader.h"
#include "formats/rows/row_writer.h"

namespace streamsort {
namespace {

using Size = uint32_t;
constexpr size_t kHeadSize = sizeof(Cell::Type) + sizeof(Size);

class PackedWriter final : public RowWriter {
 public:
  void write(std::span<const Cell> cells, Bytes& out, Bytes&) const override {
    for (const Cell& cell : cells) {
      char* const at = out.extend(kHeadSize + cell.text.size());
      store(at, cell.type);
      store(at + sizeof cell.type, static_cast<Size>(cell.text.size()));
      copy_padded(at + kHeadSize, cell.text);
    }
  }
};

class PackedReader final : public RowReader {
 public:
  PackedReader(size_t width, std::vector<size_t> fields)
      : width_(width), fields_(std::move(fields)) {}

  size_t cell_count() const override { return fields_.size(); }

  Row::Kind read(PaddedView input, Row& row) const override {
    row.field_starts.resize(width_);
    uint32_t end = 0;
    for (uint32_t& start : row.field_starts) {
      start = end;
      end += kHeadSize + load<Size>(input.data() + start + sizeof(Cell::Type));
    }
    row.whole = input.first(end);
    for (size_t cell = 0; cell < fields_.size(); ++cell) {
      const PaddedView field = input.after(row.field_starts[fields_[cell]]);
      const Size size = load<Size>(field.data() + sizeof(Cell::Type));
      row.cells[cell] = {field.after(kHeadSize).first(size), load<Cell::Type>(field.data())};
    }
    return Row::Kind::data;
  }

 private:
  size_t width_;
  std::vector<size_t> fields_;
};

}  // namespace

std::shared_ptr<RowWriter> packed_writer() { return std::make_shared<PackedWriter>(); }

std::shared_ptr<RowReader> packed_reader(size_t width, std::vector<size_t> fields) {
  return std::make_shared<PackedReader>(width, std::move(fields));
}

}  // namespace streamsort
