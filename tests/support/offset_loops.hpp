// Loops that collect, and in which an optimiser would rather hold an address outside the array than one in
// it. Only a Field owns the array.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string>

#include "support/heap_fixture.hpp"

namespace tenure::test::offset_loops {

using Numbers = Box<Array<std::int64_t>>;

inline constexpr std::int64_t length = 16;
inline constexpr std::int64_t far = 100'000;

// Volatile, so that the optimiser knows neither the bounds nor what the call does.
inline const volatile std::int64_t opaque_far = far;
inline const volatile std::int64_t opaque_length = length;
inline std::int64_t (*const volatile opaque_collect)(std::int64_t) = [](std::int64_t index) {
  collect_young();
  make_garbage(4 * kib);
  return index;
};

struct Bounds {
  std::int64_t low;
  std::int64_t high;
  std::int64_t offset;  // -low, though the optimiser cannot tell
};

[[gnu::noinline]] inline std::int64_t counting_up(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) {
    opaque_collect(i);
    sum += p[i - bounds.low];
  }
  return sum;
}

[[gnu::noinline]] inline std::int64_t counting_down(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.high - 1; i >= bounds.low; --i) {
    opaque_collect(i);
    sum += p[i - bounds.low];
  }
  return sum;
}

[[gnu::noinline]] inline std::int64_t signed_offset(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) {
    opaque_collect(i);
    sum += p[i + bounds.offset];
  }
  return sum;
}

[[gnu::noinline]] inline std::int64_t wrapping_byte_offset(const Numbers& numbers, Bounds bounds) {
  const char* const p = reinterpret_cast<const char*>(&numbers.content[0]);
  const auto low = static_cast<std::size_t>(bounds.low);
  const std::size_t high = low + static_cast<std::size_t>(bounds.high - bounds.low) * sizeof(std::int64_t);
  const auto offset = static_cast<std::size_t>(bounds.offset);
  std::int64_t sum = 0;
  for (std::size_t i = low; i < high; ++i) {
    opaque_collect(static_cast<std::int64_t>(i));
    sum += p[i + offset];
  }
  return sum;
}

[[gnu::noinline]] inline std::int64_t index_from_the_call(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) sum += *(p + opaque_collect(i) - bounds.low);
  return sum;
}

[[gnu::noinline]] inline std::int64_t mirrored(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) {
    opaque_collect(i);
    sum += p[bounds.high - 1 - i];
  }
  return sum;
}

struct Loop {
  const char* name;
  std::int64_t (*sum)(const Numbers&, Bounds);
};

inline constexpr std::array all{Loop{"CountingUp", counting_up},
                                Loop{"CountingDown", counting_down},
                                Loop{"SignedOffset", signed_offset},
                                Loop{"WrappingByteOffset", wrapping_byte_offset},
                                Loop{"IndexFromTheCall", index_from_the_call},
                                Loop{"Mirrored", mirrored}};

inline std::string name_of(const testing::TestParamInfo<Loop>& info) { return info.param.name; }

class Fixture : public HeapTest, public testing::WithParamInterface<Loop> {
 protected:
  void expect_right_sum() {
    start_heap(poisoning + " -XX:ParallelGCThreads=1 -XX:MaxTenuringThreshold=16");
    const Root numbers = make<Numbers>();
    on_another_thread([&] {
      numbers->content = make_array<std::int64_t>(length);
      std::iota(numbers->content->begin(), numbers->content->end(), 1);
    });
    EXPECT_EQ(GetParam().sum(*numbers, {opaque_far, opaque_far + opaque_length, -opaque_far}),
              length * (length + 1) / 2);
  }
};

}  // namespace tenure::test::offset_loops
