#include "hprof/object_index.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "graph/parallel.hpp"

namespace tenure::hprof {
namespace {

constexpr std::size_t groups_in_a_run = 128;

}  // namespace

std::uint64_t ObjectIndex::fill(const File& file, graph::Store& store,
                                const std::function<void()>& place_all) {
  file_ = file;
  std::vector<Id> numbers = groups_.ids();
  std::ranges::sort(numbers);
  std::vector<Group*> groups(numbers.size());
  std::ranges::transform(numbers, groups.begin(), [&](Id number) { return &groups_[number]; });
  graph::Buffer<Group> saved;
  const auto build = [&] {
    make_room(groups);
    place_all();
    sort_pages(groups);
    make_slices(groups);
    saved = graph::Buffer<Group>(groups.size());
    std::ranges::transform(groups, saved.begin(), [](const Group* group) { return *group; });
  };
  store.provide("objects", build, entries_, slices_, saved);
  for (std::size_t i = 0; i < groups.size(); ++i) *groups[i] = saved[i];
  return std::exchange(size_, entries_.size()) - entries_.size();
}

Node ObjectIndex::find_in(Page page, Id id) const {
  if (page.begin == page.end) return graph::no_node;
  const std::uint64_t wanted = within_page(id);
  const auto id_at = [&](Node node) { return entries_[node] >> offset_bits; };
  Node node = page.guess(id);
  while (node > page.begin && id_at(node) > wanted) --node;
  while (node + 1 < page.end && id_at(node) < wanted) ++node;
  return id_at(node) == wanted ? node : graph::no_node;
}

void ObjectIndex::Placer::finish() {
  if (run_.empty()) return;
  Node& end = index_.groups_[page_number_ / pages_in_a_group].end_of(page_number_);
  const Node first = std::atomic_ref(end).fetch_add(static_cast<Node>(run_.size()));
  std::ranges::copy(run_, &index_.entries_[first]);
  run_.clear();
}

// Turns each page's count into its start, which placing its objects then moves to its end.
void ObjectIndex::make_room(std::span<Group* const> groups) {
  entries_ = graph::Buffer<std::uint64_t>(size_);
  Node next = 0;
  for (Group* group : groups) {
    for (Node& bound : group->bounds) next += std::exchange(bound, next);
  }
}

void ObjectIndex::sort_pages(std::span<Group* const> groups) {
  std::atomic<bool> has_repeats = false;
  const auto sort_run = [&](std::size_t begin, std::size_t end) {
    for (const Group* group : groups.subspan(begin, end - begin)) {
      for (std::size_t page = 0; page < pages_in_a_group; ++page) {
        const std::span entries(entries_.begin() + group->bounds[page],
                                entries_.begin() + group->bounds[page + 1]);
        if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
        if (std::ranges::adjacent_find(entries, have_one_id) != entries.end()) has_repeats = true;
      }
    }
  };
  graph::in_parallel_runs(groups.size(), sort_run, groups_in_a_run);
  if (has_repeats) drop_repeats(groups);
}

void ObjectIndex::drop_repeats(std::span<Group* const> groups) {
  Node read = 0;
  Node kept = 0;
  for (Group* group : groups) {
    for (Node& bound : group->bounds) {
      for (const Node begin = kept; read < bound; ++read) {
        if (kept == begin || !have_one_id(entries_[read], entries_[kept - 1]))
          entries_[kept++] = entries_[read];
      }
      bound = kept;
    }
  }
  entries_.resize(kept);
}

// Only for a group with as many objects as slices, so that they cost at most a word an object.
void ObjectIndex::make_slices(std::span<Group* const> groups) {
  std::uint32_t count = 0;
  for (Group* group : groups) {
    const bool is_thick = group->bounds.back() - group->bounds.front() >= slices_in_a_group;
    group->first_slice = is_thick ? std::exchange(count, count + slices_in_a_group) : Group::no_slices;
  }
  slices_ = graph::Buffer<Slice>(count);
  const auto fill_run = [&](std::size_t begin, std::size_t end) {
    for (Group* group : groups.subspan(begin, end - begin)) {
      if (group->has_slices() && !fill_slices(*group)) group->first_slice = Group::no_slices;
    }
  };
  graph::in_parallel_runs(groups.size(), fill_run, groups_in_a_run);
}

// False if an id is not aligned. It goes backwards, so that each slice is left with its first node.
bool ObjectIndex::fill_slices(const Group& group) {
  for (std::size_t index = 0; index < pages_in_a_group; ++index) {
    const Page page = group.page(index);
    for (Node node = page.end; node-- > page.begin;) {
      const Id id = (index << page_bits) | (entries_[node] >> offset_bits);
      if (id % Slice::alignment != 0) return false;
      Slice& slice = slices_[group.slice_of(id)];
      slice.present |= Slice::bit_of(id);
      slice.first = node;
    }
  }
  return true;
}

}  // namespace tenure::hprof
