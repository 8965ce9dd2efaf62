// The marker and its helpers, on objects that are laid out by hand.
#include "concurrent/old_marker.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <random>
#include <thread>
#include <vector>

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

// What its two Fields mean depends on its type.
struct Pair {
  FieldWord::Bits first;
  FieldWord::Bits second;
};

enum class Kind : std::uint8_t { masked, traced_by_code, ephemeron };

void trace_strongly(void* object, Tracer& tracer) {
  tracer.visit(&static_cast<Pair*>(object)->first);
  tracer.visit(&static_cast<Pair*>(object)->second);
}

void trace_as_ephemeron(void* object, Tracer& tracer) {
  tracer.visit_ephemeron(&static_cast<Pair*>(object)->first, &static_cast<Pair*>(object)->second, nullptr);
}

Header header_for(Kind kind) {
  const auto describe = [](void (*trace)(void*, Tracer&)) {
    detail::TypeInfo info;
    info.size = sizeof(Pair);
    info.trace = trace;
    info.known_slot_mask = trace == nullptr ? 0b11 : 0;
    return info;
  };
  static std::array types{describe(nullptr), describe(trace_strongly), describe(trace_as_ephemeron)};
  return Header::of_new(TypeTable::index_of(types[static_cast<std::size_t>(kind)]), Phase::whole);
}

class OldMarkerTest : public SpaceFixture {
 protected:
  static constexpr std::size_t size = header_size + sizeof(Pair);
  static constexpr std::size_t per_region = region_size / size;
  static constexpr std::size_t region_count = 24;
  static constexpr std::size_t count = region_count * per_region;
  static constexpr std::size_t root_count = 16;

  struct Vertex {
    Kind kind;
    std::size_t first;
    std::size_t second;
  };

  OldMarkerTest() {
    space.install(0);
    for (std::size_t index = 0; index < region_count; ++index) take(1);
  }
  ~OldMarkerTest() override { Space::uninstall(); }

  [[nodiscard]] Object* object(std::size_t index) const {
    return Object::at(base + index / per_region * region_size + index % per_region * size);
  }

  // One edge of each vertex is short, so that there are streams. One vertex in `odds` is not masked.
  void build(unsigned seed, unsigned odds) {
    std::minstd_rand random(seed);
    vertices.clear();
    for (std::size_t index = 0; index < count; ++index) {
      const Kind other = random() % 2 == 0 ? Kind::ephemeron : Kind::traced_by_code;
      const Vertex vertex{random() % odds == 0 ? other : Kind::masked, (index + random() % 5) % count,
                          random() % count};
      vertices.push_back(vertex);
      object(index)->set_header(header_for(vertex.kind));
      *static_cast<Pair*>(object(index)->payload()) = {FieldWord::encode(object(vertex.first)->payload()),
                                                       FieldWord::encode(object(vertex.second)->payload())};
      space.old.add(object(index)->start(), size);
    }
    space.reached.table.clear(space.regions.used_span());
    marker.clear();
    marker.begin(0);
    for (std::size_t root = 0; root < root_count; ++root) marker.keep({address_of(object(root)->payload())});
  }

  [[nodiscard]] std::vector<bool> reachable() const {
    std::vector<bool> found(count);
    std::fill_n(found.begin(), root_count, true);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (std::size_t index = 0; index < count; ++index) {
        const Vertex& vertex = vertices[index];
        if (!found[index] || (vertex.kind == Kind::ephemeron && !found[vertex.first])) continue;
        has_grown |= !found[vertex.first] || !found[vertex.second];
        found[vertex.first] = found[vertex.second] = true;
      }
    }
    return found;
  }

  void expect_exactly_the_reachable_marked() const {
    std::vector<bool> marked(count);
    for (std::size_t index = 0; index < count; ++index)
      marked[index] = space.reached.has(object(index)->start());
    const std::vector<bool> expected = reachable();
    const auto live = static_cast<std::size_t>(std::count(expected.begin(), expected.end(), true));
    ASSERT_GT(live, count / 2);
    ASSERT_LT(live, count);
    EXPECT_TRUE(marked == expected);
    EXPECT_EQ(marker.marked_bytes(), live * size);
  }

  bool help_with_one_batch() {
    return marker.helpers().help([] { return true; });
  }

  std::vector<Vertex> vertices;
  WeakSightings weak{space.regions.commitment()};
  OldMarker marker{space, weak, 2};
};

TEST_F(OldMarkerTest, TheLeaderNeedsNoHelp) {
  build(1, 10);
  while (marker.mark_batch()) continue;
  EXPECT_TRUE(marker.is_done());
  expect_exactly_the_reachable_marked();
}

TEST_F(OldMarkerTest, WhatAHelperLeavesUndoneComesBack) {
  for (const unsigned odds : {10U, 1000U}) {
    build(2, odds);
    while (marker.mark_batch()) help_with_one_batch();
    EXPECT_TRUE(marker.is_done());
    EXPECT_GT(marker.helpers().marked_bytes(), 0U);
    expect_exactly_the_reachable_marked();
  }
}

TEST_F(OldMarkerTest, HelpersRunBesideTheLeader) {
  for (unsigned seed = 1; seed <= 20 && !HasFailure(); ++seed) {
    build(seed, seed % 2 == 0 ? 10 : 1000);
    std::atomic<bool> is_done = false;
    const auto help = [&] {
      while (!is_done) help_with_one_batch() ? void() : std::this_thread::yield();
    };
    std::vector<std::thread> helpers;
    while (helpers.size() < 3) helpers.emplace_back(help);
    while (!marker.is_done()) marker.mark_batch() ? void() : std::this_thread::yield();
    is_done = true;
    for (std::thread& helper : helpers) helper.join();
    expect_exactly_the_reachable_marked();
  }
}

}  // namespace
}  // namespace tenure::internal
