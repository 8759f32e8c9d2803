// GNU's -R: by a seeded hash, and then by the text, so that keys whose hashes collide stay apart.
#include "keys/collation.h"

namespace streamsort {
namespace {

void append(PaddedView text, uint64_t seed, Bytes& out) {
  const size_t hash_at = out.size();
  out.extend(sizeof(uint64_t));
  const size_t text_at = out.size();
  append_terminated(text, out);
  store(out.data() + hash_at, hash_bytes(out.view().after(text_at), seed));
}

}  // namespace

const Collation kRandom = {
    .name = "random",
    .append = append,
    .letter = "R",
    .option = "random-sort",
    .help = "shuffle, keeping equal keys together",
    .seeded = true,
};

}  // namespace streamsort
