// Runs each target on its folder of the fuzzer's corpus, and prints a digest for each input.
// It needs no libFuzzer, so it builds for any machine. Usage: replay CORPUS
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "targets.h"

int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  if (argc != 2) {
    std::cerr << "usage: replay CORPUS\n";
    return 2;
  }
  for (const std::string& target : streamsort::target_names()) {
    const fs::directory_iterator folder(fs::path(argv[1]) / target);
    for (const fs::path& path : std::set<fs::path>(begin(folder), end(folder))) {
      std::ifstream file(path, std::ios::binary);
      const std::string input(std::istreambuf_iterator<char>(file), {});
      std::cout << path.string() << ' ' << streamsort::run_target(target, input) << std::endl;
    }
  }
}
