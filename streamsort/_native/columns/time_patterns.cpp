// Times by a strptime pattern. The C library's own strptime has no %f, and accepts 30 February.
#include "columns/time_scanner.h"

namespace streamsort {
namespace {

constexpr int kFirstTwoDigitYear = 1969;  // as in POSIX

class PatternReader : public TimeScanner {
 public:
  using TimeScanner::TimeScanner;

  std::optional<Time> by_pattern(View pattern) {
    if (!follow(pattern)) return {};
    if (unix_seconds_) set_unix_seconds(time_, *unix_seconds_ + time_.offset_seconds);
    if (has_half_day_ && time_.hour <= 12) time_.hour = time_.hour % 12 + (is_afternoon_ ? 12 : 0);
    if (!has_clock_ && !unix_seconds_) time_.span = has_day_ ? Time::Span::day : Time::Span::month;
    if (day_of_year_ > 0) {
      const chrono::year year(time_.year);
      set_date(time_, chrono::sys_days(year / 1 / 1) + chrono::days(day_of_year_ - 1));
      if (chrono::year(time_.year) != year) return {};
    }
    return finish(true);
  }

 private:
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
        has_day_ = true;
        take_while(text_, is_blank);
        return up_to(2, time_.day);
      case 'j':
        has_day_ = true;
        return up_to(3, day_of_year_) && day_of_year_ > 0;
      case 'a':
      case 'A':
        return number_of_name(take_while(text_, is_letter), kWeekdays) > 0;
      case 'H':
        has_clock_ = true;
        return up_to(2, time_.hour);
      case 'I':
        has_clock_ = has_half_day_ = true;
        return up_to(2, time_.hour) && time_.hour >= 1 && time_.hour <= 12;
      case 'p':
        return am_or_pm();
      case 'M':
        has_clock_ = true;
        return up_to(2, time_.minute);
      case 'S':
        has_clock_ = true;
        return up_to(2, time_.second);
      case 'f':
        return fraction();
      case 's':
        return unix_seconds();
      case 'z':
        return name_of_utc() || offset();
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

  int day_of_year_ = 0;
  bool has_day_ = false;
  bool has_clock_ = false;
  bool has_half_day_ = false;
  bool is_afternoon_ = false;
};

}  // namespace

std::optional<Time> read_time(View text, View pattern) {
  return PatternReader(text).by_pattern(pattern);
}

}  // namespace streamsort
