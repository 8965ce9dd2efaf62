// An automatic young collection that cannot meet the pause goal promotes everything, unless flags forbid it.
#include <optional>
#include <string>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

class EarlyPromotion : public HeapTest {
 protected:
  void start_hurried_heap(const std::string& flags = "") {
    start_heap("-XX:MaxGCPauseMillis=0.001 " + flags);
  }

  // Gives each trace more to do than the goal allows.
  static void run_automatic_collections(std::size_t count) {
    for (const std::size_t enough = stats().young_collections + count; stats().young_collections < enough;) {
      const Root survivors = make_list(1500);
      for (const std::size_t before = stats().young_collections; stats().young_collections == before;)
        make_garbage(16 * kib);
    }
  }

  static bool promotes_garbage() {
    const WeakRoot garbage = make<Node>();
    run_automatic_collections(1);
    return !garbage.expired();
  }
};

TEST_F(EarlyPromotion, KeepsAllObjectsIntactAndLeavesTheDeadToAFullCollection) {
  start_hurried_heap(poisoning);
  constexpr int rounds = 12;
  const Root lists = make_array<Field<Node>>(rounds);
  const Root mortals = make_array<Field<Mortal>>(rounds);
  int promotions = 0;
  for (int round = 0; round < rounds; ++round) {
    lists->at(round) = make_list(300);
    mortals->at(round) = make<Mortal>(deaths);
    make<Mortal>(deaths);
    promotions += promotes_garbage() ? 1 : 0;
  }
  EXPECT_GT(promotions, 0);

  collect_and_reuse();
  await_cleanup();
  EXPECT_EQ(deaths, rounds);
  for (const Field<Node>& list : *lists) EXPECT_TRUE(is_intact_list(list.get(), 300));
}

TEST_F(EarlyPromotion, AnExplicitCollectionThatFollowsIsExactAndAgesAsUsual) {
  start_hurried_heap();
  const Root old = make<Box<Node>>();
  for (int round = 0; round < 6; ++round) {
    run_automatic_collections(2);
    collect_young();  // so that what follows fits in Eden
    old->content = make_list(300);
    const WeakRoot garbage = make<Node>();
    collect_young();
    EXPECT_TRUE(garbage.expired());
    EXPECT_EQ(generation_of(old->content.get()), Generation::survivor);

    // While traces are being skipped, no card is kept for this store.
    run_automatic_collections(1);
    old->content = make_list(300);
    collect_young();
    make_garbage(64 * kib);
    EXPECT_TRUE(is_intact_list(old->content.get(), 300));
  }
}

TEST_F(EarlyPromotion, NeverHappensIfAFlagFixesHowObjectsAge) {
  for (const char* flag :
       {"-Xmn1m", "-XX:NewRatio=20", "-XX:SurvivorRatio=8", "-XX:MaxTenuringThreshold=7"}) {
    start_hurried_heap(flag);
    for (int round = 0; round < 4; ++round) EXPECT_FALSE(promotes_garbage()) << flag;
    end_heap();
  }
}

struct ForgetsALateField {
  long gap = 0;
  std::optional<Field<Node>> forgotten;
};

// One count or the other ends among collections that skip their trace.
TEST_F(EarlyPromotion, StillNamesAFieldThatIsNotListed) {
  start_hurried_heap("-XX:-VerifyHeap");
  const Root old = make<ForgetsALateField>();
  const auto fill = [](const Root<ForgetsALateField>& holder) {
    holder->forgotten.emplace(make<Node>());
    run_automatic_collections(1);
  };
  for (const std::size_t count : {5, 1}) {
    run_automatic_collections(count);
    EXPECT_DEATH(fill(make<ForgetsALateField>()),
                 "ForgetsALateField has a Field at offset 8 .*TENURE_FIELDS");
    EXPECT_DEATH(fill(old), "ForgetsALateField has a Field at offset 8 .*TENURE_FIELDS");
  }
}

}  // namespace
}  // namespace tenure::test
