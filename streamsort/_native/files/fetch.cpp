#include "files/fetch.h"

#include <span>

#include "base/checksum.h"

namespace streamsort {
namespace {

// Its location, and in a tie its frame's header and the copies of a Frame that sorting makes.
constexpr size_t kWeightOfALine = 128;

void read_lines(const JoinedFiles& files, std::span<const Location> lines, Bytes& out) {
  for (const Location& line : lines) {
    const size_t start = out.size();
    files.read(line.offset, line.size, out);
    if (checksum(out.view().after(start), 0) != line.checksum) throw files.changed_at(line.offset);
  }
}

// Sorts the lines that follow `start` in `text`, and returns how many are kept.
size_t settle_tie(Bytes& text, size_t start, const Encoder& encoder, bool unique) {
  const PaddedView lines = text.view().after(start);
  std::vector<Block> blocks;
  std::vector<Frame> frames;
  for (size_t done = 0; done < lines.size();) {
    auto [block, used] = encoder.encode(lines.after(done), 2 * lines.size());
    blocks.emplace_back(std::move(block)).for_each([&](Frame frame) { frames.push_back(frame); });
    done += used;
  }
  const auto key = [](const Frame& frame) -> View { return frame.key(); };
  if (!std::ranges::is_sorted(frames, {}, key)) std::ranges::stable_sort(frames, {}, key);
  const auto are_equal = [](const Frame& a, const Frame& b) { return a.key() == b.key(); };
  if (unique) frames.erase(std::unique(frames.begin(), frames.end(), are_equal), frames.end());
  text.truncate(start);
  for (const Frame& frame : frames) append_data(frame, text);
  return frames.size();
}

}  // namespace

std::pair<Bytes, size_t> LineBatch::fetch(const JoinedFiles& files, const Encoder& encoder,
                                          bool unique) const {
  Bytes text(weight);
  if (tie_number) {
    read_lines(files, lines, text);
    return {std::move(text), lines.size()};
  }
  size_t kept = 0;
  std::span<const Location> rest = lines;
  for (const size_t size : tie_sizes) {
    const size_t start = text.size();
    read_lines(files, rest.first(size), text);
    kept += size == 1 ? 1 : settle_tie(text, start, encoder, unique);
    rest = rest.subspan(size);
  }
  return {std::move(text), kept};
}

std::vector<LineBatch> Batcher::feed(const Block& block) {
  block.for_each([&](const Frame& proxy) { add(proxy); });
  return std::exchange(ready_, {});
}

std::vector<LineBatch> Batcher::finish() {
  end_tie();
  hand_on_batch();
  return std::exchange(ready_, {});
}

void Batcher::add(const Frame& proxy) {
  const bool may_tie = unique_ || proxy.key_size == kProxyKeySize;
  if (!may_tie || !same_bytes(proxy.key(), key_of_tie_.view())) {
    end_tie();
    key_of_tie_.assign(proxy.key());
  }
  const auto line = load<Location>(proxy.data().data());
  const size_t weight = line.size + kWeightOfALine;
  const size_t room = tie_.tie_number ? batch_size_ : largest_tie_;
  if (!tie_.lines.empty() && tie_.weight + weight > room) hand_on_part_of_tie();
  tie_.lines.push_back(line);
  tie_.weight += weight;
}

void Batcher::end_tie() {
  if (tie_.tie_number) {
    ready_.push_back(std::exchange(tie_, {}));
  } else if (!tie_.lines.empty()) {
    if (batch_.weight + tie_.weight > batch_size_) hand_on_batch();
    batch_.lines.insert(batch_.lines.end(), tie_.lines.begin(), tie_.lines.end());
    batch_.tie_sizes.push_back(tie_.lines.size());
    batch_.weight += std::exchange(tie_.weight, 0);
    tie_.lines.clear();
  }
}

void Batcher::hand_on_batch() {
  if (!batch_.lines.empty()) ready_.push_back(std::exchange(batch_, {}));
}

void Batcher::hand_on_part_of_tie() {
  hand_on_batch();
  if (!tie_.tie_number) tie_.tie_number = ++large_ties_;
  ready_.push_back(std::exchange(tie_, {}));
  tie_.tie_number = large_ties_;
}

}  // namespace streamsort
