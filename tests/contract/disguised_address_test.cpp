// The flags of docs/compiler-flags.md keep an address visible in loops where an optimiser would rather
// hold one that points outside the array. Only a Field owns the array, so only that address pins it.
#include <cstdint>
#include <numeric>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

using Numbers = Box<Array<std::int64_t>>;

constexpr std::int64_t length = 16;
constexpr std::int64_t far = 100'000;

// Volatile, so that the optimiser knows neither the bounds nor what the call does.
const volatile std::int64_t opaque_far = far;
const volatile std::int64_t opaque_length = length;
std::int64_t (*const volatile opaque_collect)(std::int64_t) = [](std::int64_t index) {
  collect_young();
  make_garbage(4 * kib);
  return index;
};

struct Bounds {
  std::int64_t low;
  std::int64_t high;
  std::int64_t offset;  // -low, though the optimiser cannot tell
};

[[gnu::noinline]] std::int64_t counting_up(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) {
    opaque_collect(i);
    sum += p[i - bounds.low];
  }
  return sum;
}

[[gnu::noinline]] std::int64_t counting_down(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.high - 1; i >= bounds.low; --i) {
    opaque_collect(i);
    sum += p[i - bounds.low];
  }
  return sum;
}

[[gnu::noinline]] std::int64_t signed_offset(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) {
    opaque_collect(i);
    sum += p[i + bounds.offset];
  }
  return sum;
}

[[gnu::noinline]] std::int64_t wrapping_byte_offset(const Numbers& numbers, Bounds bounds) {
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

[[gnu::noinline]] std::int64_t index_from_the_call(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) sum += *(p + opaque_collect(i) - bounds.low);
  return sum;
}

[[gnu::noinline]] std::int64_t mirrored(const Numbers& numbers, Bounds bounds) {
  const std::int64_t* const p = &numbers.content[0];
  std::int64_t sum = 0;
  for (std::int64_t i = bounds.low; i < bounds.high; ++i) {
    opaque_collect(i);
    sum += p[bounds.high - 1 - i];
  }
  return sum;
}

class DisguisedAddress : public HeapTest {
 protected:
  void expect_right_sum(std::int64_t (*loop)(const Numbers&, Bounds)) {
    start_heap(poisoning + " -XX:ParallelGCThreads=1 -XX:MaxTenuringThreshold=16");
    const Root numbers = make<Numbers>();
    on_another_thread([&] {
      numbers->content = make_array<std::int64_t>(length);
      std::iota(numbers->content->begin(), numbers->content->end(), 1);
    });
    EXPECT_EQ(loop(*numbers, {opaque_far, opaque_far + opaque_length, -opaque_far}),
              length * (length + 1) / 2);
  }
};

TEST_F(DisguisedAddress, CountingUp) { expect_right_sum(counting_up); }
TEST_F(DisguisedAddress, CountingDown) { expect_right_sum(counting_down); }
TEST_F(DisguisedAddress, SignedOffset) { expect_right_sum(signed_offset); }
TEST_F(DisguisedAddress, WrappingByteOffset) { expect_right_sum(wrapping_byte_offset); }
TEST_F(DisguisedAddress, IndexFromTheCall) { expect_right_sum(index_from_the_call); }
TEST_F(DisguisedAddress, Mirrored) { expect_right_sum(mirrored); }

}  // namespace
}  // namespace tenure::test
