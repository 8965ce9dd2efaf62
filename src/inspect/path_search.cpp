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
  search_through(soft_steps_, Reachability::soft);
  search_through(weak_steps_, Reachability::weak);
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
  if (question_.purpose == Purpose::find_leaks) search_from(Round::owned, Reachability::strong);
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
  if (question_.purpose != Purpose::explain) return !root.belongs_to_running_cleanup;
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
    if (round_of(root) == round) take({root.target, By::root, number});
  }
  spread();
}

void PathSearch::search_through(os::MappedQueue<PathStep>& deferred, Reachability reachability) {
  reachability_ = reachability;  // from now on, follow() takes such a step at once
  spread_through(deferred);
}

bool PathSearch::claim(const PathStep& step) {
  Arrival& arrival = record_of(step.to);
  if (arrival.by != By::nothing) return false;
  for (std::size_t next = arrival.where; next != 0; next = ephemerons_[next - 1].next_for_key)
    release_ephemeron(next - 1);
  arrival.by = step.by;
  arrival.reachability = reachability_;
  arrival.where = step.where;
  return true;
}

void PathSearch::expand(const Object* object) {
  for_each_edge(graph_.index, object, [&](const Edge& edge) {
    if (edge.target != nullptr && !is_reached(edge.target)) follow(edge);
  });
  if (object->type().info->destroy != nullptr) follow_owned_roots(object);
}

void PathSearch::follow(const Edge& edge) {
  const auto follow_from = [&](Reachability needed, os::MappedQueue<PathStep>& deferred) {
    const PathStep step{edge.target, edge.kind == Edge::Kind::weak ? By::weak_slot : By::referent, edge.slot};
    if (reachability_ >= needed) {
      take(step);
    } else if (question_.purpose == Purpose::explain) {
      deferred.push(step);
    }
  };
  switch (edge.kind) {
    case Edge::Kind::strong:
      return take({edge.target, By::slot, edge.slot});
    case Edge::Kind::soft_referent:
      return follow_from(Reachability::soft, soft_steps_);
    case Edge::Kind::weak_referent:
    case Edge::Kind::weak:
      return follow_from(Reachability::weak, weak_steps_);
    case Edge::Kind::phantom_referent:
      return;
    case Edge::Kind::ephemeron:
      Arrival& key = record_of(edge.key);
      ephemerons_.push_back({edge, key.where});
      if (key.by != By::nothing) return release_ephemeron(ephemerons_.size() - 1);
      key.where = ephemerons_.size();
  }
}

void PathSearch::follow_owned_roots(const Object* owner) {
  const auto* root = std::ranges::lower_bound(owned_roots_, owner->start(), {},
                                              [](const GraphRoot* owned) { return owned->owners_word; });
  for (; root != owned_roots_.end() && owner->extent().contains((*root)->owners_word); ++root)
    take({(*root)->target, By::owned_root, static_cast<std::uint64_t>(*root - graph_.roots().data())});
}

// Both its key and its table have been reached.
void PathSearch::release_ephemeron(std::size_t number) {
  take_with_next_level({ephemerons_[number].edge.target, By::ephemeron, number});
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
