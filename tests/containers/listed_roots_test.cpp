// Roots in the standard containers that TENURE_FIELDS lists.
#include <csetjmp>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

using AnyRoot = Root<void>;

struct Edge {
  AnyRoot target;
  int weight = 0;
  TENURE_FIELDS(target)
};

struct Json {
  std::vector<Json> items;
  std::optional<AnyRoot> value;
  TENURE_FIELDS(items, value)
};

template <class Member>
struct Owner {
  explicit Owner(Counter& deaths) : deaths(&deaths) {}
  ~Owner() { ++*deaths; }

  Counter* deaths;
  Member member;
  TENURE_FIELDS(member)
};

using ListedRoots = HeapTest;

// link(member, target) puts a Root in the member.
template <class Member, class Link>
void expect_cycles_to_die(Link link) {
  for (const auto collection : {collect_young, collect}) {
    Counter deaths = 0;
    Root first = make<Owner<Member>>(deaths);
    {
      const Root second = make<Owner<Member>>(deaths);
      link(first->member, second);
      link(second->member, first);
    }
    // Outside the stack, so that it is not marked before the Roots are claimed.
    auto keeper = std::make_unique<AnyRoot>(std::move(first));
    collection();
    await_cleanup();
    EXPECT_EQ(deaths, 0) << detail::type_name<Member>();
    keeper.reset();
    collection();
    await_cleanup();
    EXPECT_EQ(deaths, 2) << detail::type_name<Member>();
  }
}

TEST_F(ListedRoots, ACycleThroughAnyKindOfMemberLivesWhileOwnedAndThenDies) {
  start_heap(poisoning);
  const auto push = [](auto& member, const AnyRoot& target) { member.push_back({target}); };
  const auto assign = [](auto& member, const AnyRoot& target) { member = target; };
  expect_cycles_to_die<std::vector<AnyRoot>>(push);
  expect_cycles_to_die<std::deque<AnyRoot>>(push);
  expect_cycles_to_die<std::list<AnyRoot>>(push);
  expect_cycles_to_die<std::vector<Edge>>(push);
  expect_cycles_to_die<std::vector<std::vector<AnyRoot>>>(push);
  expect_cycles_to_die<AnyRoot>(assign);
  expect_cycles_to_die<std::optional<AnyRoot>>(assign);
  expect_cycles_to_die<std::variant<int, AnyRoot>>(assign);
  expect_cycles_to_die<std::forward_list<AnyRoot>>(
      [](auto& list, const AnyRoot& to) { list.push_front(to); });
  expect_cycles_to_die<std::queue<AnyRoot>>([](auto& queue, const AnyRoot& to) { queue.push(to); });
  expect_cycles_to_die<std::unordered_set<AnyRoot>>([](auto& set, const AnyRoot& to) { set.insert(to); });
  expect_cycles_to_die<std::map<int, AnyRoot>>([](auto& map, const AnyRoot& to) { map[1] = map[2] = to; });
  expect_cycles_to_die<std::unordered_map<AnyRoot, int>>([](auto& map, const AnyRoot& to) { map[to] = 1; });
  expect_cycles_to_die<std::unique_ptr<Edge>>(
      [](auto& edge, const AnyRoot& to) { edge = std::make_unique<Edge>(Edge{to}); });
  expect_cycles_to_die<Json>([](Json& json, const AnyRoot& to) { json.items.emplace_back().value = to; });
  expect_cycles_to_die<Vector<std::vector<AnyRoot>>>(
      [](auto& rows, const AnyRoot& to) { rows.emplace_back(1, to); });
}

struct Shared {
  std::vector<AnyRoot> common{nullptr};
  TENURE_FIELDS(common)
};
struct West : virtual Shared {};
struct East : virtual Shared {
  std::vector<AnyRoot> own;
  TENURE_FIELDS(base<Shared>(this), own)
};
struct Diamond : West, East {
  TENURE_FIELDS(base<West>(this), base<East>(this))
};

TEST_F(ListedRoots, AVirtualBaseMayBeListedTwice) {
  start_heap(poisoning);
  expect_cycles_to_die<Diamond>([](Diamond& diamond, const AnyRoot& to) { diamond.own.push_back(to); });
}

TEST_F(ListedRoots, OneInAnObjectWhoseConstructorWasLeftByLongjmpStopsOwning) {
  struct Abandoned {
    [[noreturn]] Abandoned(Counter& deaths, std::jmp_buf& way_out) : member(make<Mortal>(deaths)) {
      std::longjmp(way_out, 1);  // NOLINT(cert-err52-cpp)
    }
    std::optional<Root<Mortal>> member;
    TENURE_FIELDS(member)
  };
  start_heap();
  on_another_thread([&] {
    std::jmp_buf way_out;
    if (setjmp(way_out) == 0) make<Abandoned>(deaths, way_out);  // NOLINT(cert-err52-cpp)
  });
  collect();
  EXPECT_EQ(deaths_after_full(), 1);
}

using Directory = Owner<std::vector<AnyRoot>>;

TEST_F(ListedRoots, ADeepChainDiesInOneCollection) {
  start_heap();
  AnyRoot top;
  for (int depth = 0; depth < 1000; ++depth) {
    const Root parent = make<Directory>(deaths);
    parent->member.push_back(top);
    top = parent;
  }
  EXPECT_EQ(deaths_after_full(), 0);
  top = nullptr;
  EXPECT_EQ(deaths_after_full(), 1000);
}

TEST_F(ListedRoots, TheirObjectsSurviveAndMayMove) {
  start_heap(poisoning);
  const std::vector holders{make<Directory>(deaths)};
  on_another_thread([&] { holders[0]->member.emplace_back(make_list(10)); });
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(static_cast<Node*>(holders[0]->member[0].get()), 10));
  end_heap();
}

TEST_F(ListedRoots, ThoseThatWereMovedOutAreRootsAgain) {
  start_heap(poisoning);
  Root holder = make<Directory>(deaths);
  holder->member.emplace_back(make_list(10));
  collect();
  const std::vector<AnyRoot> taken = std::move(holder->member);
  holder = nullptr;
  collect_and_reuse();
  EXPECT_EQ(deaths_after_full(), 1);
  EXPECT_TRUE(is_intact_list(static_cast<Node*>(taken[0].get()), 10));
}

TEST_F(ListedRoots, AViewOrASharedPointerTakesNoneAway) {
  start_heap(poisoning);
  const auto shared = std::make_shared<std::vector<AnyRoot>>(1, make_list(10));
  make<Owner<std::span<AnyRoot>>>(deaths)->member = *shared;
  make<Owner<std::shared_ptr<std::vector<AnyRoot>>>>(deaths)->member = shared;
  EXPECT_EQ(deaths_after_full(), 2);
  EXPECT_TRUE(is_intact_list(static_cast<Node*>(shared->front().get()), 10));
}

TEST_F(ListedRoots, AFinalizerFindsThemSetAndADestructorNull) {
  struct Witness : Finalizable {
    explicit Witness(std::string& seen) : seen(&seen) {}
    void finalize() const { *seen += is_intact_list(lists[0].get(), 10) ? "set " : "lost "; }
    ~Witness() { *seen += lists[0] ? "set" : "null"; }

    std::string* seen;
    std::vector<Root<Node>> lists{make_list(10)};
    TENURE_FIELDS(lists)
  };
  start_heap(poisoning);
  std::string seen;
  make<Witness>(seen);
  deaths_after_full();
  deaths_after_full();
  EXPECT_EQ(seen, "set null");
}

TEST_F(ListedRoots, AnUnlistedRootInTheHeapIsStillRefused) {
  struct Forgetful {
    std::optional<AnyRoot> member;
  };
  start_heap();
  EXPECT_DEATH(make<Forgetful>()->member = make<Node>(), "inside a managed object.*TENURE_FIELDS");
}

}  // namespace
}  // namespace tenure::test
