// A breadth-first search that prefers some roots to others, and some edges to others.
//
// The searcher takes the steps to one tier of roots and spreads from them before it turns to the next tier.
// Steps along edges that it would rather not use go into a queue, which it spreads through when no root is
// left. So a node is reached by the best kind of path that it has, and by a shortest path of that kind.
//
// The search works in batches, one stage at a time for the whole batch, so that its cache misses overlap.
// Only its queues allocate, so with the right Queue it can run inside a pause.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace tenure::search {

// A Step is one way to arrive at the node in its member `to`. A Queue has the interface of std::queue.
// Searcher derives from this class, and defines:
//   bool claim(const Step&)  marks the node as reached; false if it already was
//   void expand(Node)        takes, or puts aside, a step for each of the node's edges
template <class Searcher, class Step, template <class...> class Queue>
class TieredSearch {
 protected:
  using Node = decltype(Step::to);

  // A searcher may hide these four with its own.
  static bool is_answered() { return false; }  // asked before each level
  static void settle(const Step&) {}           // follows a claim, up to a batch later
  static bool is_leaf(Node) { return false; }  // and so need not be expanded
  static void prefetch_edges(Node) {}

  void take(const Step& step) {
    if (!searcher().claim(step)) return;
    arrivals_[arrival_count_++] = step;
    if (arrival_count_ == batch_size) settle_arrivals();
  }

  // For a step out of a node that has been claimed and is still to be expanded.
  void take_with_next_level(const Step& step) { next_level_steps_.push(step); }

  // Reaches, a level at a time, all that the steps taken so far lead to.
  void spread() {
    for (settle_arrivals(); has_next_level() && !searcher().is_answered(); settle_arrivals()) {
      const std::size_t level_size = frontier_.size();
      if (!next_level_steps_.empty()) take_queued(next_level_steps_);
      expand_level(level_size);
    }
  }

  // Takes the steps that were put aside and spreads from them, for as long as that puts more aside.
  void spread_through(Queue<Step>& deferred) {
    while (!deferred.empty()) {
      take_queued(deferred);
      spread();
    }
  }

 private:
  friend Searcher;
  TieredSearch() = default;

  static constexpr std::size_t batch_size = 64;

  Searcher& searcher() { return static_cast<Searcher&>(*this); }
  [[nodiscard]] bool has_next_level() const { return !frontier_.empty() || !next_level_steps_.empty(); }

  template <class T>
  static T pop(Queue<T>& queue) {
    const T item = queue.front();
    queue.pop();
    return item;
  }

  // Leaves those that are queued meanwhile.
  void take_queued(Queue<Step>& steps) {
    for (std::size_t count = steps.size(); count > 0; --count) take(pop(steps));
  }

  void settle_arrivals() {
    const auto arrivals = std::span(arrivals_).first(arrival_count_);
    for (const Step& step : arrivals) searcher().settle(step);
    for (const Step& step : arrivals) {
      if (!searcher().is_leaf(step.to)) frontier_.push(step.to);
    }
    arrival_count_ = 0;
  }

  void expand_level(std::size_t level_size) {
    while (level_size > 0) {
      const auto batch = std::span(batch_).first(level_size < batch_size ? level_size : batch_size);
      level_size -= batch.size();
      for (Node& node : batch) node = pop(frontier_);
      for (const Node& node : batch) searcher().prefetch_edges(node);
      for (const Node& node : batch) searcher().expand(node);
    }
  }

  std::array<Step, batch_size> arrivals_{};  // claimed, and not yet in the frontier
  std::size_t arrival_count_ = 0;
  Queue<Node> frontier_;  // the rest of this level, then the next
  std::array<Node, batch_size> batch_{};
  Queue<Step> next_level_steps_;
};

}  // namespace tenure::search
