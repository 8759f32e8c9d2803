#include "columns/times.h"

#include <chrono>

#include "columns/calendar.h"

namespace streamsort {
namespace {

namespace chrono = std::chrono;

constexpr int kNanosecondsInSecond = 1'000'000'000;
constexpr int kFirstTwoDigitYear = 1969;  // as in POSIX

chrono::year_month_day date_of(const Time& time) {
  return chrono::year(time.year) / time.month / time.day;
}

void set_date(Time& time, chrono::year_month_day date) {
  time.year = static_cast<int>(date.year());
  time.month = static_cast<int>(static_cast<unsigned>(date.month()));
  time.day = static_cast<int>(static_cast<unsigned>(date.day()));
}

// Takes the parts of a time off the front of a text. Each method says whether its part was there.
class TimeReader {
 public:
  explicit TimeReader(View text) : text_(trimmed(text)) {}

  std::optional<Time> in_usual_form() {
    View digits = text_;
    switch (take_while(digits, is_digit).size()) {
      case 1:
      case 2:
        return finish(as_in_log());
      case 4:
        return finish(date() && time_of_day());
      case 8:
        return finish(number(4, time_.year) && number(2, time_.month) && number(2, time_.day) &&
                      time_of_day());
      case 9:
      case 10:
        return finish(unix_seconds() && optional_fraction());
      case 12:
      case 13:
        return finish(unix_milliseconds());
      default:
        return {};
    }
  }

  std::optional<Time> by_pattern(View pattern) {
    if (!follow(pattern)) return {};
    if (unix_seconds_) set_unix_seconds(*unix_seconds_ + time_.offset_seconds);
    if (has_half_day_ && time_.hour <= 12) time_.hour = time_.hour % 12 + (is_afternoon_ ? 12 : 0);
    if (day_of_year_ > 0) {
      const chrono::year year(time_.year);
      set_date(time_, chrono::sys_days(year / 1 / 1) + chrono::days(day_of_year_ - 1));
      if (chrono::year(time_.year) != year) return {};
    }
    return finish(true);
  }

 private:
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

  bool optional_fraction() { return !(literal('.') || literal(',')) || fraction(); }

  bool name_of_utc() {
    return take(text_, "UTC") || take(text_, "GMT") || literal('Z') || literal('z');
  }

  bool offset() {
    const bool is_west = literal('-');
    int hours;
    int minutes = 0;
    if (!(is_west || literal('+')) || !number(2, hours)) return false;
    if ((literal(':') || digit_is_next()) && !number(2, minutes)) return false;
    time_.offset_seconds = (is_west ? -60 : 60) * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
  }

  bool optional_zone() {
    literal(' ');
    name_of_utc();
    return text_.empty() || offset();
  }

  // 2026-11-03, 2026/11/3 or 2026-11.
  bool date() {
    number(4, time_.year);
    const char separator = text_.starts_with('/') ? '/' : '-';
    if (!literal(separator)) return false;
    if (text_.size() == 2) return number(2, time_.month);
    return up_to(2, time_.month) && literal(separator) && up_to(2, time_.day);
  }

  // 14, 14:05, 14:05:09.5 or 140509.
  bool clock() {
    if (!up_to(2, time_.hour)) return false;
    if (!literal(':') && !digit_is_next()) return true;
    if (!number(2, time_.minute)) return false;
    if (!literal(':') && !digit_is_next()) return true;
    return number(2, time_.second) && optional_fraction();
  }

  bool time_of_day() {
    if (text_.empty()) return true;
    return (literal('T') || literal(' ') || literal('t')) && clock() && optional_zone();
  }

  // 03/Nov/2026:14:05:09 +0100
  bool as_in_log() {
    if (!(up_to(2, time_.day) && literal('/') && month_name() && literal('/'))) return false;
    return number(4, time_.year) && (literal(':') ? clock() && optional_zone() : time_of_day());
  }

  void set_unix_seconds(int64_t count) {
    const chrono::sys_seconds instant{chrono::seconds(count)};
    const auto midnight = chrono::floor<chrono::days>(instant);
    set_date(time_, midnight);
    const auto seconds = static_cast<int>((instant - midnight).count());
    time_.hour = seconds / 3600;
    time_.minute = seconds / 60 % 60;
    time_.second = seconds % 60;
  }

  bool unix_seconds() {
    if (!up_to(10, unix_seconds_.emplace())) return false;
    set_unix_seconds(*unix_seconds_);
    return true;
  }

  bool unix_milliseconds() {
    int64_t milliseconds;
    up_to(13, milliseconds);
    if (!optional_fraction()) return false;
    set_unix_seconds(milliseconds / 1000);
    time_.nanosecond = static_cast<int>(milliseconds % 1000) * 1'000'000 + time_.nanosecond / 1000;
    return true;
  }

  bool follow(View pattern) {
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (is_blank(pattern[i])) {
        take_while(text_, is_blank);
      } else if (pattern[i] == '%' && i + 1 < pattern.size()) {
        if (!directive(pattern[++i])) return false;
      } else if (!literal(pattern[i])) {
        return false;
      }
    }
    return true;
  }

  bool directive(char letter) {
    switch (letter) {
      case 'Y':
        return number(4, time_.year);
      case 'y':
        return two_digit_year();
      case 'm':
        return up_to(2, time_.month);
      case 'b':
      case 'B':
      case 'h':
        return month_name();
      case 'd':
      case 'e':
        take_while(text_, is_blank);
        return up_to(2, time_.day);
      case 'j':
        return up_to(3, day_of_year_) && day_of_year_ > 0;
      case 'a':
      case 'A':
        return number_of_name(take_while(text_, is_letter), kWeekdays) > 0;
      case 'H':
        return up_to(2, time_.hour);
      case 'I':
        return up_to(2, time_.hour) && time_.hour >= 1 && time_.hour <= 12;
      case 'p':
        return am_or_pm();
      case 'M':
        return up_to(2, time_.minute);
      case 'S':
        return up_to(2, time_.second);
      case 'f':
        return fraction();
      case 's':
        return unix_seconds();
      case 'z':
        return literal('Z') || offset();
      case 'Z':
        return name_of_utc();  // other names, such as CST, stand for several zones
      case 'F':
        return follow("%Y-%m-%d");
      case 'D':
        return follow("%m/%d/%y");
      case 'T':
        return follow("%H:%M:%S");
      case 'R':
        return follow("%H:%M");
      default:
        return literal(letter);
    }
  }

  bool two_digit_year() {
    if (!number(2, time_.year)) return false;
    time_.year += time_.year + 1900 >= kFirstTwoDigitYear ? 1900 : 2000;
    return true;
  }

  bool am_or_pm() {
    const View word = take_while(text_, is_letter);
    has_half_day_ = true;
    is_afternoon_ = equal_in_any_case(word, "PM");
    return is_afternoon_ || equal_in_any_case(word, "AM");
  }

  View text_;
  Time time_;
  std::optional<int64_t> unix_seconds_;
  int day_of_year_ = 0;
  bool has_half_day_ = false;
  bool is_afternoon_ = false;
};

}  // namespace

int64_t Time::seconds_since_1970() const {
  const int64_t days = chrono::sys_days(date_of(*this)).time_since_epoch().count();
  return ((days * 24 + hour) * 60 + minute) * 60 + second - offset_seconds;
}

void Time::append_period(size_t size, Bytes& out) const {
  char text[] = "YYYY-MM-DDTHH";
  const auto write_two_digits = [&](size_t at, int value) {
    text[at] = static_cast<char>('0' + value / 10);
    text[at + 1] = static_cast<char>('0' + value % 10);
  };
  write_two_digits(0, year / 100);
  write_two_digits(2, year % 100);
  write_two_digits(5, month);
  write_two_digits(8, day);
  write_two_digits(11, hour);
  out.append(View(text, size));
}

[[gnu::flatten]] std::optional<Time> read_time(View text) {
  return TimeReader(text).in_usual_form();
}

std::optional<Time> read_time(View text, View pattern) {
  return TimeReader(text).by_pattern(pattern);
}

}  // namespace streamsort
