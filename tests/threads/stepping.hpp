// The fixture that repeats a script, with its operation interrupted at each place in turn.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "support/heap_fixture.hpp"
#include "threads/trial.hpp"

namespace tenure::test {

class Stepping : public HeapTest, public testing::WithParamInterface<Stance> {
 public:
  static std::string name_of(const testing::TestParamInfo<Stance>& info) {
    return std::array{"Blocked", "Spinning", "Woken"}.at(static_cast<std::size_t>(info.param));
  }

 protected:
  using Script = std::function<void(Trial&)>;

  void SetUp() override {
    if (GetParam() == Stance::woken) {
      if (under_emulation()) GTEST_SKIP() << "No thread can be read from outside";
    } else if (!Stepper::is_available() || !Stepper::install()) {
      GTEST_SKIP() << "Stepping needs x86, writable code and no sanitizer";
    }
  }

  // Without poisoning, which would take allocation off its inline path.
  void everywhere(const Script& script) {
    const std::string flags = "-Xmx4m -Xmn1m -XX:MaxTenuringThreshold=1 -XX:ParallelGCThreads=1";
    // The verifier calls hooks too, and might be the one to notice a thread that has woken.
    start_heap(GetParam() == Stance::woken ? flags + " -XX:-VerifyHeap" : flags);
    for (const Setting setting :
         {Setting::young_with_old_holders, Setting::young_that_promotes_holders, Setting::full}) {
      SCOPED_TRACE("setting " + std::to_string(static_cast<int>(setting)));
      if (HasFailure()) return;
      GetParam() == Stance::woken ? wake_at_each_hook(setting, script) : stop_at_each(setting, script);
    }
  }

 private:
  static void wake_at_each_hook(Setting setting, const Script& script) {
    int call = 0;
    for (; !HasFailure(); ++call) {
      SCOPED_TRACE("woken by call " + std::to_string(call) + " of a hook");
      if (!Trial::run({Stance::woken, setting, nullptr, call}, script).was_interrupted) break;
    }
    EXPECT_GT(call, 0);
  }

  // Catching a thread that spins takes a tick of the kernel's clock, so that stance gets a sample of the
  // stops. On a long path, the two settings with a young collection take turns.
  static std::size_t stride_for(Setting setting, std::size_t stops) {
    constexpr std::size_t sample = 6;
    constexpr std::size_t long_path = 500;
    if (std::getenv("TENURE_STEP_EXHAUSTIVELY") != nullptr) return 1;
    if (GetParam() == Stance::spinning) return stops / sample + 1;
    return stops > long_path && setting != Setting::full ? 2 : 1;
  }

  static void stop_at_each(Setting setting, const Script& script) {
    const auto survey = [&] { return Trial::run({GetParam(), setting}, script).stops; };
    // The first run describes types and binds symbols, which no later one does.
    if (setting == Setting::young_with_old_holders) survey();
    std::vector<Stop> stops = survey();
    const std::size_t stride = stride_for(setting, stops.size());
    std::size_t tried = 0;
    std::size_t missed = 0;
    for (std::size_t index = stride * static_cast<std::size_t>(setting) / 2 % stride;
         index < stops.size() && !HasFailure(); index += stride) {
      ++tried;
      if (reaches(stops, index, setting, script)) continue;
      // The path depends on the state of the heap and on hashes, so it can change.
      stops = survey();
      if (index < stops.size() && !reaches(stops, index, setting, script)) ++missed;
    }
    if (HasFailure()) return;
    EXPECT_GT(tried, 0U);
    EXPECT_LE(missed, tried / 10 + 1);
    RecordProperty("stops", std::to_string(stops.size()));
    RecordProperty("missed", std::to_string(missed));
  }

  static bool reaches(const std::vector<Stop>& stops, std::size_t index, Setting setting,
                      const Script& script) {
    SCOPED_TRACE(testing::Message() << "stop " << index << " of " << stops.size() << ", at "
                                    << reinterpret_cast<void*>(stops[index].offset));
    return Trial::run({GetParam(), setting, &stops[index]}, script).was_interrupted;
  }
};

}  // namespace tenure::test
