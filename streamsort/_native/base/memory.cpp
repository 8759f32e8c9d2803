#include "base/memory.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <new>
#include <vector>

namespace streamsort {
namespace {

constexpr size_t kLeastCapacity = 64;
constexpr size_t kGranule = 16 << 10;  // mappings come in multiples of this, so that sizes recur
// AddressSanitizer notices a use after free only on the heap.
constexpr size_t kSmallestMapped = kUnderAddressSanitizer ? SIZE_MAX : kGranule;
constexpr size_t kMostPooled = 3 << 20;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

char* map(size_t size) {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(data);
}

// The most recently freed mappings. Blocks are recycled through it, since fresh pages fault.
class Pool {
 public:
  // Never destroyed, because threads may still hold blocks when the process exits.
  static Pool& shared() {
    static Pool* const pool = [] {
      const auto lock = [] { shared().mutex_.lock(); };
      const auto unlock = [] { shared().mutex_.unlock(); };
      pthread_atfork(lock, unlock, unlock);
      return new Pool;
    }();
    return *pool;
  }

  char* take(size_t size) {
    const std::lock_guard lock(mutex_);
    for (size_t i = kept_.size(); i--;) {
      if (kept_[i].size != size) continue;
      char* data = kept_[i].data;
      kept_.erase(kept_.begin() + i);
      total_ -= size;
      return data;
    }
    return map(size);
  }

  void give(char* data, size_t size) {
    const std::lock_guard lock(mutex_);
    kept_.push_back({data, size});
    total_ += size;
    while (total_ > kMostPooled) {
      munmap(kept_.front().data, kept_.front().size);
      total_ -= kept_.front().size;
      kept_.erase(kept_.begin());
    }
  }

 private:
  struct Kept {
    char* data;
    size_t size;
  };

  // With the room reserved, `give` cannot throw from a destructor.
  Pool() { kept_.reserve(kMostPooled / kGranule + 1); }

  std::mutex mutex_;
  std::vector<Kept> kept_;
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

Mapping::~Mapping() {
  unpoison(data_, size_);  // or the next mapping at this address would start out poisoned
  munmap(data_, size_);
}

void Mapping::release(const void* begin, const void* end) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t first = round_up(static_cast<const char*>(begin) - data_, page);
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
  size_t allocated = std::max(capacity + 1, kLeastCapacity) + kPadding;
  char* larger;
  if (allocated < kSmallestMapped) {
    larger = new char[allocated];
  } else {
    allocated = round_up(allocated, kGranule);
    larger = Pool::shared().take(allocated);
  }
  copy_bytes(larger, data_, size_);
  release();
  data_ = larger;
  capacity_ = allocated - kPadding;
  poison(data_ + size_ + kPadding, capacity_ - size_);
}

}  // namespace streamsort
