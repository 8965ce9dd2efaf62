// A runtime's objects are marked beside the program, whose stores may turn a pointer into a number.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <span>
#include <thread>
#include <vector>

#include <tenure/tagged.hpp>

#include "concurrent/old_marker.hpp"
#include "heap/described_type.hpp"
#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

constexpr std::uint64_t pointer_tag = 0xfffc000000000000;
constexpr Encoding boxed_pointers = Encoding::nan_boxed(pointer_tag);

enum class Layout : std::uint8_t { slot, element, beside_weak_slot, tagged_field };

detail::TypeInfo& type_with(Layout layout) {
  const SlotDescription value{"value", 0, boxed_pointers};
  static DescribedType slot({.name = "slot", .size = 16, .slots = {value}});
  static DescribedType element({.name = "element", .element_size = 8, .element_slots = {value}});
  static DescribedType weak({.name = "weak", .size = 16, .slots = {value, {"weak", 8, {}, true}}});
  static detail::TypeInfo field = [] {
    detail::TypeInfo info;
    info.size = 16;
    info.trace = [](void* object, Tracer& tracer) {
      tracer(*static_cast<TaggedField<boxed_pointers>*>(object));
    };
    return info;
  }();
  return *std::array<detail::TypeInfo*, 4>{&slot, &element, &weak, &field}[static_cast<std::size_t>(layout)];
}

class TaggedMarking : public SpaceFixture, public testing::WithParamInterface<Layout> {
 protected:
  static constexpr std::size_t size = 24;
  static constexpr std::size_t length = 100;  // of a chain, which a decoy follows

  TaggedMarking() {
    space.install(0);
    take(1);
    const Header header = Header::of_new(TypeTable::index_of(type_with(GetParam())), Phase::whole);
    for (std::size_t index = 0; index <= length; ++index) {
      object(index)->set_header(GetParam() == Layout::element ? header.for_length(true).with_upper_half(1)
                                                              : header);
      space.old.add(object(index)->start(), size);
      store(index, index + 1 < length ? pointer_tag | address(index + 1) : address(length));
    }
  }
  ~TaggedMarking() override { Space::uninstall(); }

  [[nodiscard]] Object* object(std::size_t index) const { return Object::at(base + index * size); }
  [[nodiscard]] Address address(std::size_t index) const { return address_of(object(index)->payload()); }
  void store(std::size_t index, std::uint64_t word) const {
    store_relaxed(*static_cast<std::uint64_t*>(object(index)->payload()), word);
  }

  void mark_outside_a_pause() {
    space.reached.table.clear(space.regions.span_of(space.regions.index_of(base)));
    marker.begin(0);
    marker.keep({address(0)});
    while (marker.mark_batch()) continue;
  }

  WeakSightings weak{space.regions.commitment()};
  OldMarker marker{space, weak, 0};
};

TEST_P(TaggedMarking, NeedsNoPause) {
  mark_outside_a_pause();
  EXPECT_TRUE(marker.is_done());
  EXPECT_EQ(marker.marked_bytes(), length * size);
  EXPECT_FALSE(space.reached.has(object(length)->start()));
}

TEST_P(TaggedMarking, NeverFollowsANumberThatHasJustReplacedAPointer) {
  const std::jthread program([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      store(0, pointer_tag | address(0));
      store(0, address(length));
    }
  });
  for (int round = 0; round < 20000; ++round) {
    mark_outside_a_pause();
    ASSERT_FALSE(space.reached.has(object(length)->start()));
  }
}

// The marker may read a slot at any step of these.
class BulkWrites : public SpaceFixture {
 protected:
  static constexpr std::size_t bytes = 128;

  BulkWrites() {
    space.install(0);
    take(1);
    space.set_marking(OldMarking::running);
  }
  ~BulkWrites() override { Space::uninstall(); }

  std::byte* const memory = reinterpret_cast<std::byte*>(base);
};

TEST_F(BulkWrites, AreThoseOfMemmoveAtAnyAlignment) {
  for (std::size_t to = 0; to < 17; ++to) {
    for (std::size_t from = 0; from < 17; ++from) {
      for (std::size_t size = 0; size < 30; ++size) {
        std::array<std::byte, bytes> expected{};
        for (std::size_t index = 0; index < bytes; ++index)
          memory[index] = expected[index] = std::byte(index);
        detail::barrier::copy_range(memory + to, memory + from, size);
        std::memmove(expected.data() + to, expected.data() + from, size);
        ASSERT_TRUE(std::ranges::equal(expected, std::span(memory, bytes)))
            << to << " " << from << " " << size;
      }
    }
  }
}

TEST_F(BulkWrites, NeverShowHalfOfASlot) {
  std::atomic<bool> has_seen_half = false;
  std::jthread marker([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const std::uint64_t word = load_relaxed(*reinterpret_cast<const std::uint64_t*>(memory + 8));
      if (word != 0 && word != UINT64_MAX) has_seen_half = true;
    }
  });
  const std::vector<std::uint8_t> ones(bytes, UINT8_MAX);
  for (std::size_t round = 0; round < 200000; ++round) {
    detail::barrier::copy_range(memory + round % 2 * 4, ones.data() + round % 8, 20 + round % 5);
    detail::barrier::clear_range(memory, bytes);
  }
  marker = {};
  EXPECT_FALSE(has_seen_half);
}

INSTANTIATE_TEST_SUITE_P(, TaggedMarking,
                         testing::Values(Layout::slot, Layout::element, Layout::beside_weak_slot,
                                         Layout::tagged_field));

}  // namespace
}  // namespace tenure::internal
