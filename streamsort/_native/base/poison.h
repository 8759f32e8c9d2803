// Tells AddressSanitizer which parts of an arena are in use, since it knows only where a whole
// allocation ends. In other builds these calls do nothing.
#pragma once

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define STREAMSORT_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define STREAMSORT_ASAN
#endif
#endif

#ifdef STREAMSORT_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace streamsort {

#ifdef STREAMSORT_ASAN
constexpr bool kUnderAddressSanitizer = true;

inline void poison(const void* begin, size_t size) { ASAN_POISON_MEMORY_REGION(begin, size); }
inline void unpoison(const void* begin, size_t size) { ASAN_UNPOISON_MEMORY_REGION(begin, size); }
#else
constexpr bool kUnderAddressSanitizer = false;

inline void poison(const void*, size_t) {}
inline void unpoison(const void*, size_t) {}
#endif

}  // namespace streamsort
