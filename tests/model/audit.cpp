// Compares an island with its shadow.
#include <deque>
#include <utility>

#include "model/island.hpp"

namespace tenure::model {

void Island::audit() {
  live_ = shadow_.strongly_reachable();
  compare_graphs(Clearing::optional);
  check_no_early_notice();
}

void Island::begin_settling() {
  live_ = shadow_.strongly_reachable();
  take_stock(Clearing::optional);
}

bool Island::check_collection() { return take_stock(Clearing::required); }

bool Island::check_inexact_collections() { return take_stock(Clearing::optional); }

void Island::end_settling() {
  std::erase_if(open_notices_, [&](const Notice* notice) {
    require(notice->has_fired || live_[notice->vertex], "a dead object was not reclaimed", notice->vertex);
    return notice->has_fired.load();
  });
}

void Island::check_empty() const {
  require(open_notices_.empty(), "notices are outstanding", open_notices_.size());
  require(attachments_->empty(), "a WeakMap has entries for dead keys", attachments_->size());
}

// Judges what collections did by `live_`, and then widens that by what finalizers revived.
bool Island::take_stock(Clearing clearing) {
  drain_queue();
  check_no_early_notice();
  const std::size_t closed = std::erase_if(open_notices_, [&](Notice* notice) {
    if (notice->due != Notice::Due::when_unreachable) return false;
    require(notice->has_fired || live_[notice->vertex] || clearing == Clearing::optional,
            "an unreachable object's finalizer or reference was passed over", notice->vertex);
    if (notice->revived) revived_.emplace_back(*this, std::exchange(notice->revived, nullptr));
    return notice->has_fired.load();
  });
  compare_graphs(clearing);
  live_ = shadow_.strongly_reachable();
  return closed != 0;
}

void Island::check_no_early_notice() const {
  for (const Notice* notice : open_notices_)
    require(!notice->has_fired || !live_[notice->vertex], "a live object's death was notified",
            notice->vertex);
}

// Walks all that the program can get at, through weak edges too.
void Island::compare_graphs(Clearing clearing) {
  std::deque<Root<Vertex>> found;
  std::vector<Id> positions(shadow_.nodes.size(), none);
  const auto reach = [&](const Root<Vertex>& vertex) {
    Id& position = positions[vertex->id];
    if (position != none) return require(found[position] == vertex, "an object has two copies", vertex->id);
    position = static_cast<Id>(found.size());
    found.push_back(vertex);
    if (shadow_.nodes[vertex->id].identity_hash != 0) check_identity_hash(*vertex);
  };
  const auto scan = [&](Holder& holder) {
    for (std::size_t edge = 0, degree = holder.degree(); edge < degree; ++edge) {
      if (const Root target = compare_edge(holder, edge, clearing)) reach(target);
    }
  };

  scan(anchors);
  for (const Hold& hold : revived_) reach(hold.vertex);
  for (std::size_t scanned = 0; scanned < found.size(); plan_.poll()) scan(*found[scanned++]);
}

// The shadow learns here which edges collections have cleared.
Root<Vertex> Island::compare_edge(Holder& holder, std::size_t edge, Clearing clearing) {
  Root target = follow(holder, edge);
  Shadow::Edge& expected = shadow_.nodes[holder.id].edges[edge];
  if (expected.target == none || expected.strength == Strength::strong) return target;

  const bool is_attached = expected.strength == Strength::attached;
  // A holder that was just revived may have lost an edge to a target that was revived before it.
  const bool must_stay = live_[holder.id] && (is_attached || live_[expected.target]);
  // An object that awaits finalization keeps what it holds weakly.
  const bool must_go = !must_stay && clearing == Clearing::required && (is_attached || live_[holder.id]);
  require(target || !must_stay, "a weak edge to a live object was cleared", holder.id);
  require(!target || !must_go, "a weak edge to an unreachable object was not cleared", holder.id);
  if (!target) expected.target = none;
  return target;
}

}  // namespace tenure::model
