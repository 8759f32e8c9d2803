#include "files/joined_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace streamsort {

JoinedFiles::~JoinedFiles() {
  for (const File& file : files_) close(file.descriptor);
}

void JoinedFiles::add(int descriptor, uint64_t start, uint64_t end) {
  const size_t index = files_.size();
  const int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (own < 0) throw FileFault(index, errno);
  const uint64_t size = end - start;
  files_.push_back({own, start, size, size_});
  char last;
  read_file(index, size - 1, 1, &last);
  size_ += last == terminator_ ? size : size + 1;
}

void JoinedFiles::read(uint64_t offset, size_t size, Bytes& out) const {
  assert(offset + size <= size_);
  char* to = out.extend(size);
  for (const char* const end = to + size; to < end;) {
    const size_t index = index_at(offset);
    const uint64_t skipped = offset - files_[index].offset;
    size_t count = std::min<uint64_t>(end - to, files_[index].size - skipped);
    if (count > 0) {
      read_file(index, skipped, count, to);
    } else {
      *to = terminator_;
      count = 1;
    }
    to += count;
    offset += count;
  }
}

size_t JoinedFiles::index_at(uint64_t offset) const {
  const auto after = std::ranges::upper_bound(files_, offset, {}, &File::offset);
  return after - files_.begin() - 1;
}

void JoinedFiles::read_file(size_t index, uint64_t skipped, size_t size, char* to) const {
  const File& file = files_[index];
  for (size_t done = 0; done < size;) {
    const auto position = static_cast<off_t>(file.start + skipped + done);
    const ssize_t count = pread(file.descriptor, to + done, size - done, position);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw FileFault(index, count < 0 ? errno : 0);
    done += count;
  }
}

}  // namespace streamsort
