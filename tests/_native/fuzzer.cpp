// The entry points for libFuzzer. FUZZ_TARGET names the target; without it, the names are listed.
#include <cstdio>
#include <cstdlib>

#include "targets.h"

static const char* const target = std::getenv("FUZZ_TARGET");

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  if (target) return 0;
  for (const std::string& name : streamsort::target_names()) std::puts(name.c_str());
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  streamsort::run_target(target, {data, size});
  return 0;
}
