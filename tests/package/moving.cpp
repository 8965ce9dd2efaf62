// A user's moving program: sees only the installed headers, library and flags. Without the flags an optimiser
// keeps only `first + offset` in the loop, the array moves, and the sum is of poison. It prints whether
// objects move.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <tenure/tenure.hpp>
#include <thread>
#include <vector>

namespace {

struct Owner {
  tenure::Field<tenure::Array<std::int64_t>> numbers;
  TENURE_FIELDS(numbers)
};

// Volatile, so that the optimiser knows neither the bounds nor what the call does.
const volatile std::int64_t opaque_low = 100'000;
const volatile std::int64_t opaque_offset = -100'000;
void (*const volatile opaque_allocate)(std::int64_t) = [](std::int64_t value) {
  tenure::make<std::int64_t>(value);
};

[[gnu::noinline]] std::int64_t sum_while_allocating(const Owner& owner, std::int64_t low, std::int64_t high) {
  const std::int64_t* const first = &owner.numbers[0];
  const std::int64_t offset = opaque_offset;
  std::int64_t sum = 0;
  for (std::int64_t index = low; index < high; ++index) {
    opaque_allocate(index);
    sum += first[index + offset];
  }
  return sum;
}

// Of many, since a stale word on the stack may pin a few.
bool some_object_moves() {
  const tenure::Root owners = tenure::make_array<tenure::Field<int>>(100);
  std::vector<const int*> born_at;
  for (tenure::Field<int>& owner : *owners) {
    owner = tenure::make<int>();
    born_at.push_back(owner.get());
  }
  tenure::collect();
  return !std::ranges::equal(*owners, born_at, {},
                             [](const tenure::Field<int>& owner) { return owner.get(); });
}

}  // namespace

int main() {
  const tenure::Heap heap(tenure::Options::parse("-Xmx64m -XX:StressInterval=1"));
  const tenure::Root owner = tenure::make<Owner>();
  // On a thread of its own, so that no stale copy of the array's address stays on this stack.
  std::thread([&] {
    owner->numbers = tenure::make_array<std::int64_t>(10);
    std::iota(owner->numbers->begin(), owner->numbers->end(), 1);
  }).join();
  if (sum_while_allocating(*owner, opaque_low, opaque_low + 10) != 55) return EXIT_FAILURE;

  const bool moves = some_object_moves();
  if (moves != tenure::stats().objects_move) return EXIT_FAILURE;
  std::cout << (moves ? "moves" : "stays") << '\n';
}
