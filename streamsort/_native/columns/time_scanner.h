// Takes the parts of a time off the front of a text. Each method says whether its part was there.
#pragma once

#include <chrono>

#include "columns/calendar.h"
#include "columns/times.h"

namespace streamsort {

namespace chrono = std::chrono;

constexpr int kNanosecondsInSecond = 1'000'000'000;

inline chrono::year_month_day date_of(const Time& time) {
  return chrono::year(time.year) / time.month / time.day;
}

inline void set_date(Time& time, chrono::year_month_day date) {
  time.year = static_cast<int>(date.year());
  time.month = static_cast<int>(static_cast<unsigned>(date.month()));
  time.day = static_cast<int>(static_cast<unsigned>(date.day()));
}

inline void set_unix_seconds(Time& time, int64_t count) {
  const chrono::sys_seconds instant{chrono::seconds(count)};
  const auto midnight = chrono::floor<chrono::days>(instant);
  set_date(time, midnight);
  const auto seconds = static_cast<int>((instant - midnight).count());
  time.hour = seconds / 3600;
  time.minute = seconds / 60 % 60;
  time.second = seconds % 60;
}

class TimeScanner {
 public:
  explicit TimeScanner(View text) : text_(trimmed(text)) {}

 protected:
  std::optional<Time> finish(bool was_read) const {
    constexpr int kLeapSecond = 60;
    if (!was_read || !text_.empty() || !date_of(time_).ok()) return {};
    if (time_.hour > 23 || time_.minute > 59 || time_.second > kLeapSecond) return {};
    return time_;
  }

  [[gnu::always_inline]] bool literal(char c) { return take(text_, c); }

  bool digit_is_next() const { return !text_.empty() && is_digit(text_[0]); }

  // One digit or more, up to `most`.
  template <class Integer>
  [[gnu::always_inline]] bool up_to(size_t most, Integer& value) {
    size_t size = 0;
    Integer read = 0;
    for (; size < std::min(most, text_.size()) && is_digit(text_[size]); ++size) {
      read = read * 10 + (text_[size] - '0');
    }
    text_.remove_prefix(size);
    value = read;
    return size > 0;
  }

  [[gnu::always_inline]] bool number(size_t digits, int& value) {
    if (text_.size() < digits) return false;
    bool are_digits = true;
    int read = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < digits; ++i) {
      are_digits &= is_digit(text_[i]);
      read = read * 10 + (text_[i] - '0');
    }
    text_.remove_prefix(digits);
    value = read;
    return are_digits;
  }

  bool month_name() {
    time_.month = number_of_name(take_while(text_, is_letter), kMonths);
    return time_.month > 0;
  }

  bool fraction() {
    const View digits = take_while(text_, is_digit);
    int unit = kNanosecondsInSecond;
    time_.nanosecond = 0;
    for (const char digit : digits) time_.nanosecond += (digit - '0') * (unit /= 10);
    return !digits.empty();
  }

  bool name_of_utc() {
    const bool is_named = take(text_, "UTC") || take(text_, "GMT") || literal('Z') || literal('z');
    if (is_named) time_.has_zone = true;
    return is_named;
  }

  bool offset() {
    const bool is_west = literal('-');
    int hours;
    int minutes = 0;
    if (!(is_west || literal('+')) || !number(2, hours)) return false;
    if ((literal(':') || digit_is_next()) && !number(2, minutes)) return false;
    time_.offset_seconds = (is_west ? -60 : 60) * (hours * 60 + minutes);
    time_.has_zone = true;
    return hours < 24 && minutes < 60;
  }

  bool unix_seconds() {
    if (!up_to(10, unix_seconds_.emplace())) return false;
    set_unix_seconds(time_, *unix_seconds_);
    time_.has_zone = true;
    return true;
  }

  View text_;
  Time time_;
  std::optional<int64_t> unix_seconds_;
};

}  // namespace streamsort
