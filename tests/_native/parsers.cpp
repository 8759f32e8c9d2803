// A libFuzzer target for each parser in the core. scripts/fuzz names one in FUZZ_TARGET.
// Bad input may be refused; it may not crash, nor break what later stages rely on.
#include <cstdlib>
#include <map>

#include "fold.h"
#include "front_coding.h"
#include "map_buffer.h"
#include "merge.h"

using namespace streamsort;

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

Bytes padded(View text) {
  Bytes bytes(text.size());
  bytes.append(text);
  return bytes;
}

// Settings come from the front of the input.
size_t choose(View& input, size_t choices) {
  if (input.empty()) return 0;
  const size_t choice = static_cast<uint8_t>(input[0]) % choices;
  input.remove_prefix(1);
  return choice;
}

// Takes the records through the buffer, a spill and a merge, and then through the combiner.
void shuffle(const Encoder& encoder, View input) {
  const Extent extent = encoder.format->measure(input);
  const Bytes chunk = padded(input.substr(0, extent.size));
  const auto [block, used] = encoder.encode(chunk.view(), 8 << 10);
  const bool skips_blank_lines = encoder.operation || encoder.rank != Rank::none;
  if (used == extent.size && !skips_blank_lines) require(render(block).view() == chunk.view());

  MapBuffer buffer(128 << 10, encoder.operation);
  buffer.add(block, 0);
  buffer.sort(Algorithm::radix);
  const auto sorted = std::make_shared<Block>(buffer.gather(0, 8 << 10).first);
  if (const auto coded = front_code(*sorted)) {
    require(front_decode(*coded, sorted->view().size()).view() == sorted->view());
  }

  Merger merger(2);
  for (const size_t run : {0, 1}) merger.feed(run, sorted), merger.feed(run, nullptr);
  const auto merged = merger.cut().merge(1 << 10);
  View previous;
  for (const Block& each : merged) {
    each.for_each(
        [&](const Frame& frame) { require(std::exchange(previous, frame.key()) <= frame.key()); });
  }
  if (!encoder.operation) return;
  Encoder results = encoder;
  results.operation.reset();
  Fold fold(*encoder.operation, results, input.size() % 2, 1 << 10);
  for (const Block& each : merged) fold.feed(each);
  fold.finish();
}

void text_keys(View input) {
  const char* separators[] = {"", "\t", ",", "::"};
  const View separator = separators[choose(input, 4)];
  const size_t key_fields = 1 + choose(input, 3);
  Encoder encoder{};
  encoder.format = text_format('\n', static_cast<LineEnds>(choose(input, 3)),
                               std::string(separator), key_fields);
  Order& order = encoder.order;
  order.separator = separators[choose(input, 4)];
  order.tab_fields = separator == "\t" ? key_fields : 0;
  order.last_resort = static_cast<LastResort>(choose(input, 3));
  order.reverse_last_resort = choose(input, 2), order.missing_first = choose(input, 2);
  for (size_t count = choose(input, 3); count--;) {
    const auto flag = [&] { return choose(input, 2) == 1; };
    const auto position = [&] { return Position{choose(input, 4), choose(input, 5), flag()}; };
    order.fields.push_back({position(), position(), static_cast<Collation>(choose(input, 8)),
                            flag(), flag(), static_cast<Keep>(choose(input, 3))});
  }
  if (const size_t hash = choose(input, 4); hash != 1) {
    encoder.partitioner = Partitioner{7, static_cast<Partitioner::Hash>(hash), order};
  }
  if (choose(input, 2)) encoder.grouping = Grouping{Grouping::By::key_fields, 1};
  shuffle(encoder, input);
}

void with_numbers(std::shared_ptr<Format> format, Order order, View input) {
  Encoder encoder{};
  encoder.format = std::move(format), encoder.order = std::move(order);
  if (const size_t choice = choose(input, 7); choice < 5) {
    encoder.operation = static_cast<Operation>(choice);
  } else if (choice == 5) {
    encoder.rank = Rank::largest, encoder.grouping = Grouping{Grouping::By::key_fields, 1};
  }
  shuffle(encoder, input);
}

void numbers(View input) { with_numbers(text_format('\n', LineEnds::crlf, "\t", 1), {}, input); }
void typedbytes(View input) { with_numbers(typedbytes_format(), {}, input); }

void msgpack(View input) {
  Order order;
  order.fields.emplace_back().collation = Collation::msgpack;
  order.last_resort = LastResort::none;
  with_numbers(msgpack_format(), order, input);
}

void rawbytes(View input) {
  Encoder encoder{};
  encoder.format = rawbytes_format();
  shuffle(encoder, input);
}

void runs(View input) {
  const size_t size = 16 * choose(input, 256);
  try {
    render(size ? front_decode(padded(input), size) : Block(padded(input)));
  } catch (const std::invalid_argument&) {
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const auto target =
      std::map<View, void (*)(View)>{
          {"text", text_keys},        {"numbers", numbers},   {"msgpack", msgpack},
          {"typedbytes", typedbytes}, {"rawbytes", rawbytes}, {"runs", runs},
      }
          .at(std::getenv("FUZZ_TARGET"));
  try {
    target(View(data, size));
  } catch (const BadRecord&) {
  }
  return 0;
}
