// Where Roots are found: in the table, and by their seals on a stack.
#include <array>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <tenure/pin.hpp>
#include <tenure/root.hpp>

#include "roots/root_set.hpp"
#include "threads/stack.hpp"

namespace tenure::internal {
namespace {

// Stands in for the heap: neither the table nor the scan follows a pointer.
std::array<long, 8> targets;

int listed_owners(RootKind kind, const void* target) {
  int count = 0;
  RootSet::get().for_each_cell(kind, CollectionKind::full,
                               [&](Slot slot) { count += slot.load() == target ? 1 : 0; });
  return count;
}

TEST(RootSet, ListsEachRootUnderItsKindUntilItIsDestroyed) {
  long* const target = targets.data();
  std::vector<Root<long>> roots(10'000, target);
  const std::vector pins{Pin(roots[0])};
  EXPECT_EQ(listed_owners(RootKind::strong, target), 10'000);
  EXPECT_EQ(listed_owners(RootKind::pinning, target), 1);
  roots.resize(3);
  EXPECT_EQ(listed_owners(RootKind::strong, target), 3);
}

TEST(RootSet, ReusesTheEntriesThatOtherThreadsFreed) {
  const auto free_on_another_thread = [] {
    std::vector<Root<long>> roots(5000, targets.data());
    std::thread([&] { roots.clear(); }).join();
  };
  free_on_another_thread();
  const std::size_t chunks = RootSet::get().batch_count(RootKind::strong);
  for (int round = 0; round < 50; ++round) free_on_another_thread();
  EXPECT_EQ(RootSet::get().batch_count(RootKind::strong), chunks);
}

struct Sightings {
  bool is_borrowed = false;
  bool is_owned = false;
};

[[gnu::noinline]] Sightings scan_for(std::size_t index) {
  const auto stack = std::make_unique<Stack>(os::current_stack());
  os::MappedVector<StackWord> words;
  stack->suspend();
  stack->find_words({address_of(targets.begin()), address_of(targets.end())}, Stack::Reading::whole, words);
  Sightings sightings;
  for (const StackWord& word : words) {
    if (word.value == address_of(targets.data() + index))
      (word.claim == StackWord::Claim::owns ? sightings.is_owned : sightings.is_borrowed) = true;
  }
  return sightings;
}

// AddressSanitizer would put the Root in a frame off the stack, and so in the table.
[[gnu::noinline]] TENURE_UNINSTRUMENTED Sightings scan_with_a_root_to(std::size_t index) {
  const Root root(&targets[index]);
  return scan_for(index);
}

TEST(Stack, ARootOwnsUntilItIsDestroyed) {
  EXPECT_TRUE(scan_with_a_root_to(1).is_owned);
  EXPECT_FALSE(scan_for(1).is_owned);
}

TEST(Stack, ARawPointerOnlyBorrowsEvenAtTheEndOfTheHeap) {
  [[maybe_unused]] long* volatile end = targets.data() + targets.size();
  EXPECT_TRUE(scan_for(targets.size()).is_borrowed);
  EXPECT_FALSE(scan_for(targets.size()).is_owned);
}

TEST(Stack, TheBytesOfARootOwnNothingAtAnotherAddress) {
  std::array<Address, 2> copy{};
  {
    const Root root(&targets[2]);
    std::memcpy(copy.data(), static_cast<const void*>(&root), sizeof root);
  }
  EXPECT_TRUE(scan_for(2).is_borrowed);
  EXPECT_FALSE(scan_for(2).is_owned);
}

}  // namespace
}  // namespace tenure::internal
