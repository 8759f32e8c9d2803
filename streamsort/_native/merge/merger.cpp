#include "merge/merger.h"

namespace streamsort {
namespace {

// The first frame of the span for which `belongs` is false, as it is for the last.
template <class Belongs>
const char* partition_point(const Span& span, Belongs belongs) {
  const bool has_only_last = Frame(span.begin).end() == span.end;  // whose key may be long
  if (has_only_last) return span.begin;
  const char* base = span.block->view().data();
  const auto& marks = span.block->marks();
  const auto is_before = [&](uint32_t offset) { return belongs(Frame(base + offset)); };
  // With many runs a slice takes little of each, so the search starts near and doubles its reach.
  auto from = std::ranges::upper_bound(marks, span.begin - base);
  ptrdiff_t reach = 1;
  for (; marks.end() - from > reach && is_before(from[reach]); reach *= 2) from += reach;
  const auto mark =
      std::partition_point(from, from + std::min(reach, marks.end() - from), is_before);
  const char* at = std::max(span.begin, base + mark[-1]);
  while (belongs(Frame(at))) at = Frame(at).end();
  return at;
}

// Removes the frames at the front of a run for which `belongs` is true, and returns them.
template <class Belongs>
std::vector<Span> take_front(std::deque<Span>& spans, Belongs belongs) {
  std::vector<Span> taken;
  while (!spans.empty() && belongs(spans.front().block->last())) {
    taken.push_back(std::move(spans.front()));
    spans.pop_front();
  }
  if (!spans.empty()) {
    Span& span = spans.front();
    const char* end = partition_point(span, belongs);
    if (end != span.begin) taken.push_back({span.block, span.begin, end});
    span.begin = end;
  }
  return taken;
}

}  // namespace

std::optional<size_t> Merger::find_wanted() const {
  std::optional<size_t> wanted;
  View smallest;
  for (size_t i = 0; i < runs_.size(); ++i) {
    if (runs_[i].ended) continue;
    if (!runs_[i].newest) return i;
    const View key = runs_[i].newest->last().key();
    if (!wanted || key < smallest) {
      wanted = i;
      smallest = key;
    }
  }
  return wanted;
}

void Merger::feed(size_t index, SharedBlock block) {
  Run& run = runs_.at(index);
  if (block && block->empty()) return;
  if (block) run.spans.push_back({block, block->view().data(), end_of(block->view())});
  run.ended = !block;
  run.newest = std::move(block);
  wanted_ = find_wanted();
}

Slice Merger::cut() {
  Slice slice;
  const std::optional<size_t> limiting = wanted_;
  if (limiting && !runs_[*limiting].newest) return slice;
  const Block* const newest = limiting ? runs_[*limiting].newest.get() : nullptr;
  const View bound = newest ? newest->last().key() : View();
  slice.ends_key = !newest || Frame(newest->view().data()).key() != bound;
  for (size_t i = 0; i < runs_.size(); ++i) {
    // The limiting run may have more frames with the bound as key, so those of later runs wait.
    const bool takes_bound = !slice.ends_key && i <= *limiting;
    std::vector<Span> taken = take_front(runs_[i].spans, [&](const Frame& frame) {
      return !newest || (takes_bound ? frame.key() <= bound : frame.key() < bound);
    });
    if (!taken.empty()) slice.runs.push_back(std::move(taken));
  }
  return slice;
}

}  // namespace streamsort
