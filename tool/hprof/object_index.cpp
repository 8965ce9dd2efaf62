#include "hprof/object_index.hpp"

#include <algorithm>
#include <atomic>

namespace tenure::hprof {

std::uint64_t ObjectIndex::fill(const File& file, graph::Store& store,
                                const std::function<void()>& place_all) {
  file_ = file;
  std::vector<Id> numbers = pages_.ids();
  std::ranges::sort(numbers);
  graph::Buffer<Node> ends;
  const auto build = [&] {
    make_room(numbers);
    place_all();
    ends = sort_pages(numbers);
  };
  store.provide("objects", build, entries_, ends);
  for (std::size_t i = 0; i < numbers.size(); ++i) pages_[numbers[i]] = {i == 0 ? 0 : ends[i - 1], ends[i]};
  return std::exchange(size_, entries_.size()) - entries_.size();
}

void ObjectIndex::Placer::finish() {
  if (run_.empty()) return;
  const Node first =
      std::atomic_ref(index_.pages_[page_number_].end).fetch_add(static_cast<Node>(run_.size()));
  std::ranges::copy(run_, &index_.entries_[first]);
  run_.clear();
}

void ObjectIndex::make_room(std::span<const Id> page_numbers) {
  entries_ = graph::Buffer<std::uint64_t>(size_);
  Node next = 0;
  for (const Id number : page_numbers) {
    Page& page = pages_[number];
    const Node count = page.end;
    page = {next, next};
    next += count;
  }
}

// Returns where each page ends once its repeats are dropped.
graph::Buffer<Node> ObjectIndex::sort_pages(std::span<const Id> page_numbers) {
  graph::Buffer<Node> ends(page_numbers.size());
  Node kept = 0;
  for (std::size_t i = 0; i < page_numbers.size(); ++i) {
    const Page page = pages_[page_numbers[i]];
    const std::span entries(entries_.begin() + page.begin, entries_.begin() + page.end);
    if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
    const Node begin = kept;
    for (const std::uint64_t entry : entries) {
      if (kept == begin || (entry ^ entries_[kept - 1]) >> offset_bits != 0) entries_[kept++] = entry;
    }
    ends[i] = kept;
  }
  entries_.resize(kept);
  return ends;
}

}  // namespace tenure::hprof
