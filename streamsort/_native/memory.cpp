#include "memory.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <new>
#include <vector>

namespace streamsort {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(STREAMSORT_FUZZING)
constexpr size_t kSmallestMapped = SIZE_MAX;  // the sanitizer guards only the heap
#else
constexpr size_t kSmallestMapped = 16 << 10;
#endif
constexpr size_t kGranule = 16 << 10;
constexpr size_t kMostKept = 3 << 20;

char* map(size_t size) {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(data);
}

// The most recently freed mappings.
class Pool {
 public:
  static Pool& shared() {
    static Pool* const pool = [] {
      const auto unlock = [] { shared().mutex_.unlock(); };
      pthread_atfork([] { shared().mutex_.lock(); }, unlock, unlock);
      return new Pool;
    }();
    return *pool;
  }

  char* take(size_t size) {
    const std::lock_guard lock(mutex_);
    for (size_t i = kept_.size(); i--;) {
      if (kept_[i].second != size) continue;
      char* data = kept_[i].first;
      kept_.erase(kept_.begin() + i);
      total_ -= size;
      return data;
    }
    return map(size);
  }

  void give(char* data, size_t size) {
    const std::lock_guard lock(mutex_);
    kept_.emplace_back(data, size);
    for (total_ += size; total_ > kMostKept; kept_.erase(kept_.begin())) {
      munmap(kept_.front().first, kept_.front().second);
      total_ -= kept_.front().second;
    }
  }

 private:
  Pool() { kept_.reserve(kMostKept / kGranule + 1); }

  std::mutex mutex_;
  std::vector<std::pair<char*, size_t>> kept_;
  size_t total_ = 0;
};

}  // namespace

Mapping::Mapping(size_t size) : size_(size + kPadding), data_(map(size_)) {
#ifdef MADV_HUGEPAGE
  // Both ends are left out, so that a small input does not pay for zeroing huge pages.
  constexpr size_t kEnd = 1 << 20;
  if (size_ > 2 * kEnd) madvise(data_ + kEnd, size_ - 2 * kEnd, MADV_HUGEPAGE);
#endif
}

Mapping::~Mapping() { munmap(data_, size_); }

void Mapping::release(const void* begin, const void* end) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t first = (static_cast<const char*>(begin) - data_ + page - 1) / page * page;
  const size_t last = (static_cast<const char*>(end) - data_) / page * page;
  if (first < last) madvise(data_ + first, last - first, MADV_DONTNEED);
}

void Bytes::release() {
  if (capacity_ + kPadding < kSmallestMapped) {
    delete[] data_;
  } else {
    Pool::shared().give(data_, capacity_ + kPadding);
  }
}

void Bytes::grow(size_t capacity) {
  size_t size = std::max<size_t>(capacity + 1, 64) + kPadding;
  if (size >= kSmallestMapped) size = (size + kGranule - 1) / kGranule * kGranule;
  char* larger = size < kSmallestMapped ? new char[size] : Pool::shared().take(size);
  copy_bytes(larger, data_, size_);
  release();
  data_ = larger, capacity_ = size - kPadding;
}

}  // namespace streamsort
