#include "base/checksum.h"

namespace streamsort {
namespace {

constexpr uint64_t kOddConstant = 0x9E3779B97F4A7C15;
constexpr size_t kLanes = 8;  // so that the multiplications overlap
constexpr size_t kStep = kLanes * sizeof(uint64_t);

// It loses nothing of either input, so a change in one word always changes the sum.
uint64_t mix(uint64_t state, uint64_t word) { return std::rotl((state ^ word) * kOddConstant, 29); }

}  // namespace

uint64_t checksum(View bytes, uint64_t seed) {
  uint64_t sum = mix(mix(kOddConstant, seed), bytes.size());
  uint64_t lanes[kLanes] = {};
  for (; bytes.size() >= kStep; bytes.remove_prefix(kStep)) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane) {
      lanes[lane] =
          mix(lanes[lane] + kOddConstant, load<uint64_t>(&bytes[lane * sizeof(uint64_t)]));
    }
  }
  for (const uint64_t lane : lanes) sum = mix(sum, lane);
  for (const uint8_t byte : bytes) sum = mix(sum, byte);
  return sum;
}

}  // namespace streamsort
