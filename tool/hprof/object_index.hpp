#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "graph/store.hpp"
#include "hprof/id_map.hpp"
#include "hprof/sub_record.hpp"

namespace tenure::hprof {

// Numbers the objects in the order of their ids, and finds each one's record. It costs a word an object:
//
//   63            52 51                          0
//   | id within page | offset of the sub-record  |
//
// A page is the ids that differ only in their low 12 bits. The index is built by a counting sort on pages,
// in two passes over the file: `count` every object, then `fill`.
//
// Where objects lie thick, a bit for each possible id finds one with a single cache miss and no search.
class ObjectIndex {
  struct Group;

 public:
  void count(Id id) {
    ++group_of(id).end_of(id >> page_bits);
    ++size_;
  }
  // `place_all` gives every object to a Placer, unless the store has the result. Keeps the first record of
  // each id, and returns how many others there were.
  std::uint64_t fill(const File& file, graph::Store& store, const std::function<void()>& place_all);

  // One for each thread. It takes room for a run of objects of one page at a time.
  class Placer {
   public:
    explicit Placer(ObjectIndex& index) : index_(index) {}

    void place(Id id, std::uint64_t offset) {
      if (id >> page_bits != page_number_) finish();
      page_number_ = id >> page_bits;
      run_.push_back((id << offset_bits) | offset);
    }
    void finish();

   private:
    ObjectIndex& index_;
    Id page_number_ = 0;
    std::vector<std::uint64_t> run_;
  };

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t offset_of(Node node) const { return entries_[node] << page_bits >> page_bits; }

  [[nodiscard, gnu::always_inline]] Object operator[](Node node) const {
    Cursor cursor(file_, offset_of(node));
    return read_object(static_cast<Tag>(cursor.u1()), cursor);
  }

  // Start a batch of searches before finishing any, so that their cache misses overlap.
  struct Search {
    Id id;
    const Group* group;
  };

  [[nodiscard]] Search start_search(Id id) const {
    const Group* group = id == 0 ? nullptr : groups_.find(id >> group_bits);
    if (group && group->has_slices()) {
      slices_.prefetch(group->slice_of(id));
    } else if (group) {
      entries_.prefetch(group->page_of(id).guess(id));
    }
    return {id, group};
  }

  // graph::no_node for null, and for an id that was not dumped.
  [[nodiscard]] Node finish(Search search) const {
    const auto [id, group] = search;
    if (!group) return graph::no_node;
    return group->has_slices() ? slices_[group->slice_of(id)].find(id) : find_in(group->page_of(id), id);
  }

  [[nodiscard]] Node find(Id id) const { return finish(start_search(id)); }

  // Call these two in turn for a node whose record will soon be read.
  void prefetch_offset(Node node) const { entries_.prefetch(node); }
  void prefetch_record(Node node) const { graph::prefetch(file_.bytes.data() + offset_of(node)); }

  // For a walk in the order of the nodes.
  void prefetch_ahead_of(Node node) const {
    constexpr std::uint64_t lookahead = 48;
    if (node + lookahead < size_) prefetch_record(static_cast<Node>(node + lookahead));
  }

 private:
  static constexpr unsigned page_bits = 12;
  static constexpr unsigned offset_bits = 64 - page_bits;

  static constexpr unsigned group_bits = page_bits + 4;
  static constexpr std::size_t pages_in_a_group = 1 << (group_bits - page_bits);

  static constexpr Id within_page(Id id) { return id % (Id{1} << page_bits); }

  struct Page {
    Node begin;
    Node end;

    // Objects spread evenly enough over a page for this to be a few entries off. At worst it is 1,024.
    [[nodiscard]] Node guess(Id id) const {
      return begin + static_cast<Node>((within_page(id) * (end - begin)) >> page_bits);
    }
  };

  // Which of 32 consecutive aligned ids are objects'.
  struct Slice {
    static constexpr Id alignment = 8;
    static constexpr Id span = 32 * alignment;

    static std::uint32_t bit_of(Id id) { return std::uint32_t{1} << (id % span / alignment); }
    [[nodiscard]] Node find(Id id) const {
      if (id % alignment != 0 || (present & bit_of(id)) == 0) return graph::no_node;
      return first + static_cast<Node>(std::popcount(present & (bit_of(id) - 1)));
    }

    std::uint32_t present;
    Node first;
  };
  static constexpr std::uint32_t slices_in_a_group = (Id{1} << group_bits) / Slice::span;

  // Neighbouring pages share a slot of the table, which is then small enough to stay in the cache.
  struct Group {
    static constexpr std::uint32_t no_slices = ~std::uint32_t{0};

    Node& end_of(Id page_number) { return bounds[(page_number % pages_in_a_group) + 1]; }
    [[nodiscard]] Page page(std::size_t index) const { return {bounds[index], bounds[index + 1]}; }
    [[nodiscard]] Page page_of(Id id) const { return page((id >> page_bits) % pages_in_a_group); }
    [[nodiscard]] bool has_slices() const { return first_slice != no_slices; }
    [[nodiscard]] std::size_t slice_of(Id id) const {
      return first_slice + (id / Slice::span % slices_in_a_group);
    }

    std::array<Node, pages_in_a_group + 1> bounds;  // each page ends where the next begins
    std::uint32_t first_slice;
  };

  // Most objects follow one of the same group.
  Group& group_of(Id id) {
    if (id >> group_bits != latest_number_) latest_group_ = &groups_[latest_number_ = id >> group_bits];
    return *latest_group_;
  }

  [[nodiscard]] Node find_in(Page page, Id id) const;
  void make_room(std::span<Group* const> groups);
  void sort_pages(std::span<Group* const> groups);
  void drop_repeats(std::span<Group* const> groups);
  void make_slices(std::span<Group* const> groups);
  [[nodiscard]] bool fill_slices(const Group& group);
  [[nodiscard]] static bool have_one_id(std::uint64_t a, std::uint64_t b) {
    return (a ^ b) >> offset_bits == 0;
  }

  File file_;
  IdMap<Group> groups_;
  Id latest_number_ = ~Id{0};
  Group* latest_group_ = nullptr;
  graph::Buffer<std::uint64_t> entries_;
  graph::Buffer<Slice> slices_;
  std::uint64_t size_ = 0;
};

}  // namespace tenure::hprof
