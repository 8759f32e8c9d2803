// Sharing out the time that passes among some accounts, for a job's --stats.
#pragma once

#include <array>
#include <chrono>

#include "bindings/jobs/iterator.h"

namespace streamsort {

enum class Account { kOther, kUserCode, kProtocols };

class Stopwatch {
 public:
  // Time goes to this account from now on. Returns the one that it went to before.
  Account charge(Account account) {
    const Clock::time_point now = Clock::now();
    totals_[static_cast<size_t>(account_)] += now - std::exchange(since_, now);
    return std::exchange(account_, account);
  }

  double seconds(Account account) const {
    return std::chrono::duration<double>(totals_[static_cast<size_t>(account)]).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::array<Clock::duration, 3> totals_{};
  Clock::time_point since_ = Clock::now();
  Account account_ = Account::kOther;
};

// The same items. The time that each takes goes to one account, except what is timed inside it.
class Timed : public Iterator {
 public:
  Timed(nb::handle items, std::shared_ptr<Stopwatch> stopwatch, Account account)
      : items_(iterator_of(items)), stopwatch_(std::move(stopwatch)), account_(account) {}

  nb::object next() {
    const Account outer = stopwatch_->charge(account_);
    nb::object item = next_of(items_);
    stopwatch_->charge(outer);
    return item;
  }
  std::array<nb::handle, 1> held() const { return {items_}; }

 private:
  nb::object items_;
  std::shared_ptr<Stopwatch> stopwatch_;
  Account account_;
};

}  // namespace streamsort
