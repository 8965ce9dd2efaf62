#pragma once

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
class ObjectIndex {
 public:
  void count(Id id) {
    ++page_of(id).end;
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

  // graph::no_node for null, and for an id that was not dumped.
  [[nodiscard]] Node find(Id id) const {
    const Page* page = id == 0 ? nullptr : pages_.find(id >> page_bits);
    if (!page) return graph::no_node;
    const std::uint64_t wanted = within_page(id);
    const auto id_at = [&](Node node) { return entries_[node] >> offset_bits; };
    Node node = page->guess(id);
    while (node > page->begin && id_at(node) > wanted) --node;
    while (node + 1 < page->end && id_at(node) < wanted) ++node;
    return id_at(node) == wanted ? node : graph::no_node;
  }

  // Call these two in turn for a node whose record will soon be read.
  void prefetch_offset(Node node) const { entries_.prefetch(node); }
  void prefetch_record(Node node) const { graph::prefetch(file_.bytes.data() + offset_of(node)); }

  // For a walk in the order of the nodes.
  void prefetch_ahead_of(Node node) const {
    constexpr std::uint64_t lookahead = 48;
    if (node + lookahead < size_) prefetch_record(static_cast<Node>(node + lookahead));
  }

  // Call these two in turn for a batch of ids before finding them, so that the cache misses overlap.
  void prefetch_page(Id id) const { pages_.prefetch(id >> page_bits); }
  void prefetch_entry(Id id) const {
    if (const Page* page = pages_.find(id >> page_bits)) entries_.prefetch(page->guess(id));
  }

 private:
  static constexpr unsigned page_bits = 12;
  static constexpr unsigned offset_bits = 64 - page_bits;

  static constexpr Id within_page(Id id) { return id % (Id{1} << page_bits); }

  struct Page {
    Node begin;
    Node end;

    // Objects spread evenly enough over a page for this to be a few entries off. At worst it is 1,024.
    [[nodiscard]] Node guess(Id id) const {
      return begin + static_cast<Node>((within_page(id) * (end - begin)) >> page_bits);
    }
  };

  // Most objects follow one of the same page.
  Page& page_of(Id id) {
    if (id >> page_bits != latest_number_) latest_page_ = &pages_[latest_number_ = id >> page_bits];
    return *latest_page_;
  }

  void make_room(std::span<const Id> page_numbers);
  [[nodiscard]] graph::Buffer<Node> sort_pages(std::span<const Id> page_numbers);

  File file_;
  IdMap<Page> pages_;
  Id latest_number_ = ~Id{0};
  Page* latest_page_ = nullptr;
  graph::Buffer<std::uint64_t> entries_;
  std::uint64_t size_ = 0;
};

}  // namespace tenure::hprof
