// Times one of Tenure's public operations beside its twin in the standard library.
//
// The twin runs first, while the process has one thread: shared_ptr then counts without atomic instructions,
// and malloc takes no lock. Tenure has default options, and its time includes collecting and cleaning up.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string_view>
#include <vector>

#include <tenure/heap.hpp>

#include "everyday/operation.hpp"

namespace {

using Clock = std::chrono::steady_clock;

class Timer {
 public:
  explicit Timer(void (*settle)() = [] {}) : settle_(settle) {}

  std::size_t next_batch(std::size_t times) {
    const Clock::time_point now = Clock::now();
    if (batch_ == 0) start_ = last_ = now;
    done_ += batch_ * times;
    if (now - std::exchange(last_, now) < batch_time) batch_ = std::max<std::size_t>(2 * batch_, 1);
    if (now - start_ < (is_warm_ ? timed : warm_up)) return batch_;

    settle_();
    if (std::exchange(is_warm_, true)) {
      time_ = Clock::now() - start_;
      return 0;
    }
    start_ = last_ = Clock::now();
    done_ = 0;
    return batch_;
  }

  [[nodiscard]] double nanoseconds_each() const { return time_.count() / static_cast<double>(done_); }

 private:
  static constexpr std::chrono::milliseconds batch_time{1};
  static constexpr std::chrono::milliseconds warm_up{30};
  static constexpr std::chrono::milliseconds timed{100};

  void (*settle_)();
  Clock::time_point start_;
  Clock::time_point last_;
  std::chrono::duration<double, std::nano> time_{};
  std::size_t batch_ = 0;
  std::size_t done_ = 0;
  bool is_warm_ = false;
};

Timer timer;

double measure(void (*body)(), Timer fresh) {
  timer = fresh;
  body();
  return timer.nanoseconds_each();
}

void settle_heap() {
  tenure::collect_young();
  tenure::await_cleanup();
}

std::vector<operation> all_operations() {
  std::vector<operation> all;
  for (const auto list : {bench::object_operations, bench::pointer_operations, bench::reference_operations,
                          bench::container_operations})
    std::ranges::copy(list(), std::back_inserter(all));
  for (const operation* each = c_operations; each->name != nullptr; ++each) all.push_back(*each);
  return all;
}

}  // namespace

std::size_t next_batch(std::size_t times) { return timer.next_batch(times); }

int main(int argc, char** argv) {
  const std::string_view name = argc == 2 ? argv[1] : "";
  const std::vector<operation> all = all_operations();
  if (name == "--list") {
    for (const operation& each : all) std::cout << each.name << '\n';
    return 0;
  }
  const auto chosen = std::ranges::find(all, name, &operation::name);
  if (chosen == all.end()) {
    std::cerr << "usage: bench-everyday --list | NAME\n";
    return 2;
  }
  const double twin = measure(chosen->twin, Timer());
  std::cout << "tenure_ns " << measure(chosen->tenure, Timer(settle_heap)) << " twin_ns " << twin << '\n';
}
