#pragma once

#include <functional>

#include "support/heap_fixture.hpp"

namespace tenure::test {

static_assert(!is_moving_program);

class AddressTest : public HeapTest {
 protected:
  void SetUp() override { start_heap(poisoning); }

  // Runs `build` so that a moving heap would move what it makes: above garbage, and unseen by any stack. Then
  // collects in every way, and overwrites what was freed.
  static void build_and_collect(const std::function<void()>& build) {
    on_another_thread([&] {
      make_garbage(100 * kib);
      build();
    });
    collect_and_reuse();
  }
};

}  // namespace tenure::test
