#include "base/memory.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "base/other_systems.h"

namespace streamsort {
namespace {

constexpr size_t kLeastCapacity = 64;
constexpr size_t kGranule = 16 << 10;  // mappings come in multiples of this, so that sizes recur
// AddressSanitizer notices a use after free only on the heap.
constexpr size_t kSmallestMapped = kUnderAddressSanitizer ? SIZE_MAX : kGranule;
// Larger mappings are for long records, whose sizes do not recur.
constexpr size_t kLargestOrdinary = 3 << 19;
constexpr size_t kLeastOrdinaryPooled = 3 << 20;
constexpr size_t kPooledBesideCodec = 512 << 10;
constexpr size_t kMostOrdinaryPooled = 8 << 20;  // as much as a merge's needs rise and fall
constexpr size_t kMostLargePooled = 6;  // mappings, so a few times the size of such a record
constexpr size_t kLargestPooled = 64 << 20;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

char* map(size_t size, char* replaced = nullptr) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (replaced ? MAP_FIXED : 0);
  void* data = mmap(replaced, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(data);
}

struct Mapped {
  char* data;
  size_t size;
  std::thread::id last_user = std::this_thread::get_id();
};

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

  // Of at least this size.
  Mapped take(size_t size) {
    const bool is_large = size > kLargestOrdinary;
    const auto fits = [&](const Mapped& each) {
      return each.size >= size && each.size <= (is_large ? 4 * size : size + size / 2);
    };
    // Writing to what is in another core's cache can take longer than making what is written.
    const auto fits_and_is_ours = [&](const Mapped& each) {
      return each.last_user == std::this_thread::get_id() && fits(each);
    };
    {
      const std::lock_guard lock(mutex_);
      std::vector<Mapped>& kept = is_large ? large_ : ordinary_;
      auto found = std::find_if(kept.rbegin(), kept.rend(), fits_and_is_ours);
      if (found == kept.rend()) found = std::find_if(kept.rbegin(), kept.rend(), fits);
      if (found != kept.rend()) {
        const Mapped taken = *found;
        kept.erase(found.base() - 1);
        if (!is_large) ordinary_bytes_ -= taken.size;
        return taken;
      }
      // What is kept and does not fit makes way, so that the pool adds little to any peak.
      // But one thread needs a chunk and a block by turns, and each would always evict the other.
      if (kept.size() > (is_large ? 0 : 1)) {
        const size_t dropped = drop_oldest(kept);
        if (!is_large) ordinary_bytes_ -= dropped;
      }
    }
    return {map(size), size};
  }

  void give(Mapped given) {
    const std::lock_guard lock(mutex_);
    if (given.size > kLargestPooled) {
      munmap(given.data, given.size);
    } else if (given.size > kLargestOrdinary) {
      large_.push_back(given);
      if (large_.size() > most_large_) drop_oldest(large_);
    } else {
      ordinary_.push_back(given);
      ordinary_bytes_ += given.size;
      const size_t most = std::min(least_bytes_ + more_bytes_, kMostOrdinaryPooled);
      while (ordinary_bytes_ > most) ordinary_bytes_ -= drop_oldest(ordinary_);
    }
  }

  void allow_more(size_t size) {
    const std::lock_guard lock(mutex_);
    more_bytes_ = size;
  }

  void make_room_for_codec() {
    const std::lock_guard lock(mutex_);
    least_bytes_ = kPooledBesideCodec;
  }

  void allow_large() {
    const std::lock_guard lock(mutex_);
    most_large_ = kMostLargePooled;
  }

 private:
  // With the room reserved, `give` cannot throw from a destructor.
  Pool() {
    ordinary_.reserve(kMostOrdinaryPooled / kGranule + 1);
    large_.reserve(kMostLargePooled + 1);
  }

  static size_t drop_oldest(std::vector<Mapped>& kept) {
    const Mapped oldest = kept.front();
    kept.erase(kept.begin());
    munmap(oldest.data, oldest.size);
    return oldest.size;
  }

  std::mutex mutex_;
  std::vector<Mapped> ordinary_, large_;
  size_t ordinary_bytes_ = 0;
  size_t least_bytes_ = kLeastOrdinaryPooled, more_bytes_ = 0;  // that ordinary ones may come to
  size_t most_large_ = 0;
};

}  // namespace

void keep_more_freed_memory(size_t size) { Pool::shared().allow_more(size); }

void keep_memory_of_long_records() { Pool::shared().allow_large(); }

void keep_little_in_malloc() {
  Pool::shared().make_room_for_codec();
#ifdef __GLIBC__
  constexpr int kMoreThanABlock = 224 << 10;
  constexpr int kMostKept = 2 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, kMoreThanABlock);
  mallopt(M_TRIM_THRESHOLD, kMostKept);
#endif
}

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
  if (first >= last) return;
#ifdef __linux__
  if (!kActsAsOtherSystems) {
    madvise(data_ + first, last - first, MADV_DONTNEED);
    return;
  }
#endif
  map(last - first, data_ + first);  // elsewhere that advice is a hint, and may free nothing
}

void Bytes::release() {
  if (capacity_ + kPadding < kSmallestMapped) {
    delete[] data_;
  } else {
    Pool::shared().give({data_, capacity_ + kPadding});
  }
}

void Bytes::grow(size_t capacity) {
  size_t allocated = std::max(capacity + 1, kLeastCapacity) + kPadding;
  char* larger;
  if (allocated < kSmallestMapped) {
    larger = new char[allocated];
  } else {
    // Large sizes are rounded up far, so that one mapping suits many. Untouched pages cost nothing.
    const size_t size = allocated > kLargestOrdinary ? std::bit_ceil(allocated) : allocated;
    const Mapped mapped =
        Pool::shared().take(round_up(size > kLargestPooled ? allocated : size, kGranule));
    larger = mapped.data;
    allocated = mapped.size;
  }
  copy_bytes(larger, data_, size_);
  if (capacity_ > 0) release();
  data_ = larger;
  capacity_ = allocated - kPadding;
  poison(data_ + size_ + kPadding, capacity_ - size_);
}

}  // namespace streamsort
