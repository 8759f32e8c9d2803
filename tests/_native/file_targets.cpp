// The shortcut for regular files, against a stable sort of the same lines in memory.
#include "files/fetch.h"
#include "files/stretch.h"
#include "formats/text.h"
#include "trial.h"

namespace streamsort {
namespace {

constexpr size_t kBlockSize = 8 << 10;
constexpr size_t kBufferSize = 1 << 20;
constexpr size_t kNoLimit = SIZE_MAX / 2;

// So that a short input can hold keys that are longer than a proxy's.
std::string with_stars_expanded(View input) {
  std::string text;
  for (const char c : input) text.append(c == '*' ? kProxyKeySize / 2 - 1 : 1, c);
  return text;
}

void add_file(View text, JoinedFiles& files) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  require(file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
              std::fflush(file.get()) == 0,
          "a file is written");
  files.add(fileno(file.get()), 0, text.size());
}

Bytes sorted_in_memory(const std::string& text, const Encoder& encoder, bool unique) {
  const Bytes lines = padded(text);
  Block block(kBlockSize);
  Encoder::Scratch scratch(encoder);
  encoder.format->for_all(lines.view(), [&](const Record& record) {
    encoder.add(record, lines.view(), scratch, block);
  });
  std::vector<Frame> frames;
  block.for_each([&](const Frame& frame) { frames.push_back(frame); });
  std::ranges::stable_sort(frames, {}, [](const Frame& frame) -> View { return frame.key(); });
  Bytes sorted;
  for (size_t i = 0; i < frames.size(); ++i) {
    const bool repeats = i > 0 && frames[i].key() == frames[i - 1].key();
    if (!(unique && repeats)) append_data(frames[i], sorted);
  }
  return sorted;
}

Block sorted_by_stretches(const JoinedFiles& files, const Encoder& encoder, size_t stretch_size,
                          bool as_proxies) {
  MapBuffer buffer(kBufferSize, nullptr);
  for (uint64_t start = 0; start < files.size(); start += stretch_size) {
    Stretch stretch(files, start, start + stretch_size, encoder, as_proxies);
    stretch.pour_into(buffer);
    require(!stretch.load_frames(), "the buffer holds every line");
  }
  buffer.sort(kRadix);
  return buffer.gather(0, kBufferSize).first;
}

Bytes fetched(const Block& proxies, size_t batch_size, const JoinedFiles& files,
              const Encoder& encoder, bool unique) {
  Batcher batcher(batch_size, kNoLimit, unique);
  Bytes lines;
  for (const auto& batches : {batcher.feed(proxies), batcher.finish()}) {
    for (const LineBatch& batch : batches) {
      lines.append(batch.fetch(files, encoder, unique).first.view());
    }
  }
  return lines;
}

}  // namespace

void lines_in_files(Trial& trial) {
  Encoder encoder{.format = text_format('\n', LineEnds::exact, "", 1)};
  if (trial.flag()) {
    encoder.order.fields.push_back({.fold_case = true});
    encoder.order.last_resort = trial.one_of({LastResort::none, LastResort::key});
  }
  const bool unique = trial.flag();
  const size_t stretch_size = 1 + trial.below(256);
  const size_t batch_size = 4 * trial.below(256);

  JoinedFiles files('\n');
  std::string all;
  for (const View part : {trial.input.substr(0, trial.input.size() / 2),
                          trial.input.substr(trial.input.size() / 2)}) {
    if (part.empty()) continue;
    const std::string text = with_stars_expanded(part);
    add_file(text, files);
    all += text.ends_with('\n') ? text : text + '\n';
  }

  const Bytes lines = render(sorted_by_stretches(files, encoder, stretch_size, false));
  require(lines.view() == sorted_in_memory(all, encoder, false).view(), "stretches take each line");
  const Block proxies = sorted_by_stretches(files, encoder, stretch_size, true);
  require(fetched(proxies, batch_size, files, encoder, unique).view() ==
              sorted_in_memory(all, encoder, unique).view(),
          "proxies give the order of their lines");
  trial.note(lines.view());
}

}  // namespace streamsort
