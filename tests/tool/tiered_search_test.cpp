// The order in which the search that the library and the command share reaches nodes.
#include "search/tiered_search.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <queue>
#include <utility>
#include <vector>

namespace tenure::search {
namespace {

using testing::ElementsAre;

struct Hop {
  int to;
};

struct Link {
  enum class Kind { plain, deferred, late };

  int from;
  int to;
  Kind kind = Kind::plain;
};

class Walk : TieredSearch<Walk, Hop, std::queue> {
 public:
  explicit Walk(std::vector<Link> links, int goal = -1) : links_(std::move(links)), goal_(goal) {}

  std::vector<int> order_from(std::initializer_list<std::vector<int>> tiers) {
    for (const std::vector<int>& roots : tiers) {
      for (const int root : roots) take({root});
      spread();
    }
    spread_through(deferred_);
    return order_;
  }

 private:
  friend TieredSearch;

  [[nodiscard]] bool is_reached(int node) const { return std::ranges::count(order_, node) != 0; }
  [[nodiscard]] bool is_answered() const { return is_reached(goal_); }

  bool claim(Hop hop) {
    if (is_reached(hop.to)) return false;
    order_.push_back(hop.to);
    return true;
  }

  void expand(int node) {
    for (const auto [from, to, kind] : links_) {
      if (from != node) continue;
      if (kind == Link::Kind::plain) take({to});
      if (kind == Link::Kind::deferred) deferred_.push({to});
      if (kind == Link::Kind::late) take_with_next_level({to});
    }
  }

  std::vector<Link> links_;
  int goal_;
  std::vector<int> order_;
  std::queue<Hop> deferred_;
};

TEST(TieredSearch, ExhaustsOneTierBeforeTheNext) {
  Walk walk({{0, 1}, {1, 2}, {2, 0}, {5, 2}, {5, 6}});
  EXPECT_THAT(walk.order_from({{0}, {5, 1}}), ElementsAre(0, 1, 2, 5, 6));
}

TEST(TieredSearch, TakesDeferredStepsLastAndFewestFirst) {
  constexpr auto deferred = Link::Kind::deferred;
  Walk walk({{0, 1, deferred}, {1, 2, deferred}, {1, 3}, {3, 4}, {5, 6}});
  EXPECT_THAT(walk.order_from({{0}, {5}}), ElementsAre(0, 5, 6, 1, 3, 4, 2));
}

TEST(TieredSearch, TakesALateStepWithTheNextLevelEvenIfThatIsEmpty) {
  constexpr auto late = Link::Kind::late;
  Walk walk({{0, 1, late}, {0, 2}, {2, 3}, {1, 4}, {4, 5, late}, {5, 6}});
  EXPECT_THAT(walk.order_from({{0}}), ElementsAre(0, 2, 1, 3, 4, 5, 6));
}

TEST(TieredSearch, StopsAfterTheLevelThatAnswersIt) {
  Walk walk({{0, 1}, {0, 2}, {1, 3}, {2, 4}, {3, 5}}, /*goal=*/3);
  EXPECT_THAT(walk.order_from({{0}}), ElementsAre(0, 1, 2, 3, 4));
}

TEST(TieredSearch, KeepsItsOrderInLevelsWiderThanABatch) {
  std::vector<int> nodes(1000);
  std::iota(nodes.begin(), nodes.end(), 0);
  std::vector<Link> tree;
  for (int node = 1; node < 1000; ++node) tree.push_back({(node - 1) / 3, node});
  EXPECT_EQ(Walk(tree).order_from({{0}}), nodes);
}

}  // namespace
}  // namespace tenure::search
