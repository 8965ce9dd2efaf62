#include "inspect/path_search.hpp"

#include <algorithm>

namespace tenure::internal {

using By = Arrival::By;

bool PathSearch::run(const Question& question) {
  if (!graph_.is_complete() || !arrivals_.resize((graph_.index.size() + 1) * sizeof(Arrival))) return false;
  question_ = question;
  unreached_targets_.append(question.targets);
  std::ranges::sort(unreached_targets_);
  for (const GraphRoot& root : graph_.roots()) {
    if (root.is_owned()) owned_roots_.push_back(&root);
  }
  std::ranges::sort(owned_roots_, {}, [](const GraphRoot* root) { return root->owners_word; });

  question.purpose == Purpose::explain ? search_to_explain() : search_for_leaks();
  return true;
}

// The asker knows what its own stack holds, so anything else is a better answer.
void PathSearch::search_to_explain() {
  search_from(Round::ordinary, Reachability::strong);
  search_from(Round::dying, Reachability::until_cleanup);
  search_from(Round::owned, Reachability::strong);
  search_from(Round::asker_indirectly, Reachability::strong);
  search_from(Round::asker, Reachability::strong);
  search_from(Round::cleanup, Reachability::until_cleanup);
  search_through(soft_edges_, Reachability::soft);
  search_through(weak_edges_, Reachability::weak);
  search_from(Round::weak, Reachability::weak);
}

// Cleanup comes after the stacks, lest it hide a leak, and before the owned Roots, which go with their
// owners.
void PathSearch::search_for_leaks() {
  search_from(Round::ordinary, Reachability::strong);
  search_from(Round::asker_indirectly, Reachability::strong);
  search_from(Round::asker, Reachability::strong);
  search_from(Round::dying, Reachability::until_cleanup);
  search_from(Round::cleanup, Reachability::until_cleanup);
  search_from(Round::owned, Reachability::strong);
}

PathSearch::Round PathSearch::round_of(const GraphRoot& root) const {
  if (root.slot != 0 && root.slot == question_.ignored_root) return Round::never;
  if (root.is_weak()) return Round::weak;
  if (root.is_owned()) return graph_.is_dying(root) ? Round::dying : Round::owned;
  if (is_askers(root)) {
    return std::ranges::binary_search(unreached_targets_, root.target) ? Round::asker
                                                                       : Round::asker_indirectly;
  }
  const bool is_cleanups = root.place == GraphRoot::Place::cleanup || root.belongs_to_running_cleanup;
  return is_cleanups ? Round::cleanup : Round::ordinary;
}

bool PathSearch::is_askers(const GraphRoot& root) const {
  if (root.place != GraphRoot::Place::stack) return false;
  if (question_.purpose == Purpose::find_leaks) return !root.belongs_to_running_cleanup;
  return root.stack->stack == question_.askers_stack;
}

bool PathSearch::is_answered() {
  while (!unreached_targets_.empty() && is_reached(unreached_targets_.back())) unreached_targets_.pop_back();
  return unreached_targets_.empty();
}

void PathSearch::search_from(Round round, Reachability reachability) {
  reachability_ = reachability;
  for (std::size_t number = 0; number < graph_.roots().size(); ++number) {
    const GraphRoot& root = graph_.roots()[number];
    if (round_of(root) == round) reach(root.target, By::root, number);
  }
  drain();
}

void PathSearch::search_through(os::MappedVector<Edge>& edges, Reachability reachability) {
  reachability_ = reachability;
  for (const Edge& edge : edges) follow(edge);  // which from now on follows such an edge, and adds none
  drain();
}

void PathSearch::drain() {
  while (!(next_level_.empty() && ready_ephemerons_.empty()) && !is_answered()) {
    level_.swap(next_level_);
    next_level_.clear();
    level_ephemerons_.swap(ready_ephemerons_);
    ready_ephemerons_.clear();
    for (const std::size_t number : level_ephemerons_)
      reach(ephemerons_[number].edge.target, By::ephemeron, number);
    for (const Object* object : level_) expand(object);
  }
}

void PathSearch::expand(const Object* object) {
  for_each_edge(graph_.space, object, [&](const Edge& edge) {
    if (edge.target != nullptr && !is_reached(edge.target)) follow(edge);
  });
  if (object->type().info->destroy != nullptr) follow_owned_roots(object);
}

void PathSearch::follow(const Edge& edge) {
  const auto follow_from = [&](Reachability needed, os::MappedVector<Edge>& later) {
    if (reachability_ >= needed) {
      reach(edge.target, edge.kind == Edge::Kind::weak ? By::weak_slot : By::referent, edge.slot);
    } else if (question_.purpose == Purpose::explain) {
      later.push_back(edge);
    }
  };
  switch (edge.kind) {
    case Edge::Kind::strong:
      return reach(edge.target, By::slot, edge.slot);
    case Edge::Kind::soft_referent:
      return follow_from(Reachability::soft, soft_edges_);
    case Edge::Kind::weak_referent:
    case Edge::Kind::weak:
      return follow_from(Reachability::weak, weak_edges_);
    case Edge::Kind::phantom_referent:
      return;
    case Edge::Kind::ephemeron:
      Arrival& key = record_of(edge.key);
      if (key.by != By::nothing) ready_ephemerons_.push_back(ephemerons_.size());
      ephemerons_.push_back({edge, key.where});
      if (key.by == By::nothing) key.where = ephemerons_.size();
  }
}

void PathSearch::follow_owned_roots(const Object* owner) {
  const auto* root = std::ranges::lower_bound(owned_roots_, owner->start(), {},
                                              [](const GraphRoot* owned) { return owned->owners_word; });
  for (; root != owned_roots_.end() && owner->extent().contains((*root)->owners_word); ++root)
    reach((*root)->target, By::owned_root, static_cast<std::uint64_t>(*root - graph_.roots().data()));
}

void PathSearch::reach(const Object* object, By by, std::uint64_t where) {
  Arrival& arrival = record_of(object);
  if (arrival.by != By::nothing) return;
  for (std::size_t next = arrival.where; next != 0; next = ephemerons_[next - 1].next_for_key)
    ready_ephemerons_.push_back(next - 1);
  arrival.by = by;
  arrival.reachability = reachability_;
  arrival.where = where;
  next_level_.push_back(object);
}

const Object* PathSearch::predecessor(const Object* object) const {
  const Arrival arrival = arrival_at(object);
  if (arrival.by == By::root) return nullptr;
  if (arrival.by == By::ephemeron) return ephemeron(arrival).key;
  const bool is_owned = arrival.by == By::owned_root;
  return graph_.index.containing(is_owned ? graph_.roots()[arrival.where].owners_word
                                          : Address{arrival.where});
}

}  // namespace tenure::internal
