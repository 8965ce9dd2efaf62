// Code that runs later finds `this`, and the references that it took, where it left them.
#include <coroutine>
#include <exception>
#include <functional>
#include <vector>

#include "addresses/fixture.hpp"

namespace tenure::test {
namespace {

using Callbacks = AddressTest;

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };

  std::coroutine_handle<> handle;
};

struct Meter {
  explicit Meter(int total = 0) : total(total) {}

  Task add_up_readings() {
    for (const int& reading : *readings) {
      co_await std::suspend_always{};
      total += reading;
    }
  }

  std::function<int()> ticker() {
    return [this, self = Root<Meter>(this)] { return ++total; };
  }

  void listen() {
    on_reading = [this](int reading) { total += reading; };
  }

  int total;
  Field<Array<int>> readings;
  Function<void(int)> on_reading;
  TENURE_FIELDS(readings, on_reading)
};

TEST_F(Callbacks, ASuspendedCoroutineKeepsThisAndItsIterators) {
  std::vector<Root<Meter>> meters;
  std::vector<Task> tasks;
  build_and_collect([&] {
    for (int index = 0; index < 50; ++index) {
      const Root meter = meters.emplace_back(make<Meter>());
      meter->readings = make_array<int>(3);
      for (int& reading : *meter->readings) reading = index;
      tasks.push_back(meter->add_up_readings());
    }
  });
  for (int step = 0; step < 3; ++step) {
    on_another_thread([&] {
      for (const Task& task : tasks) task.handle.resume();
    });
    collect_and_reuse();
  }
  for (int index = 0; index < 50; ++index) EXPECT_EQ(meters[index]->total, 3 * index);
}

TEST_F(Callbacks, ALambdaUsesThisWhileItsOwnCaptureIsTheOnlyOwner) {
  std::vector<std::function<int()>> tickers;
  std::vector<WeakRoot<Meter>> watches;
  build_and_collect([&] {
    for (int index = 0; index < 50; ++index) {
      const Root meter = make<Meter>(index);
      tickers.push_back(meter->ticker());
      watches.emplace_back(meter);
    }
  });
  for (int index = 0; index < 50; ++index) {
    EXPECT_EQ(tickers[index](), index + 1);
    EXPECT_EQ(watches[index].lock()->total, index + 1);
  }
  tickers.clear();
  collect();
  for (const WeakRoot<Meter>& watch : watches) EXPECT_TRUE(watch.expired());
}

TEST_F(Callbacks, AFunctionMayCaptureTheObjectThatHoldsIt) {
  std::vector<Root<Meter>> meters;
  build_and_collect([&] {
    for (int index = 0; index < 50; ++index) meters.emplace_back(make<Meter>(index))->listen();
  });
  for (int index = 0; index < 50; ++index) {
    meters[index]->on_reading(100);
    EXPECT_EQ(meters[index]->total, index + 100);
  }
}

}  // namespace
}  // namespace tenure::test
