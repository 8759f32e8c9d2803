// Rows of packed cells.
#include "formats/rows/packed.h"

#include "formats/rows/row_reader.h"
#include "formats/rows/row_writer.h"

namespace streamsort {
namespace {

class PackedWriter final : public RowWriter {
 public:
  void write(std::span<const Cell> cells, Bytes& out, Bytes&) const override {
    append_packed(cells, out);
  }
};

class PackedReader final : public RowReader {
 public:
  PackedReader(size_t width, std::vector<size_t> fields)
      : width_(width), fields_(std::move(fields)) {}

  size_t cell_count() const override { return fields_.size(); }
  bool reads_text() const override { return false; }

  Row::Kind read(PaddedView input, Row& row) const override {
    row.fields.resize(width_);
    const char* at = input.data();
    for (Cell& field : row.fields) field = take_packed(at);
    row.whole = input.first(at - input.data());
    for (size_t cell = 0; cell < fields_.size(); ++cell)
      row.cells[cell] = row.fields[fields_[cell]].copy();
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
