#include "columns/times.h"

#include "columns/time_scanner.h"

namespace streamsort {
namespace {

class TimeReader : public TimeScanner {
 public:
  using TimeScanner::TimeScanner;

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

 private:
  bool optional_fraction() { return !(literal('.') || literal(',')) || fraction(); }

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

  bool unix_milliseconds() {
    int64_t milliseconds;
    up_to(13, milliseconds);
    if (!optional_fraction()) return false;
    set_unix_seconds(milliseconds / 1000);
    time_.nanosecond = static_cast<int>(milliseconds % 1000) * 1'000'000 + time_.nanosecond / 1000;
    return true;
  }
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
  out.append(View(text, std::min(size, sizeof text - 1)));
}

[[gnu::flatten]] std::optional<Time> read_time(View text) {
  return TimeReader(text).in_usual_form();
}

}  // namespace streamsort
