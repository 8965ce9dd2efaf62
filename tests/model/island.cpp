#include "model/island.hpp"

#include <tenure/cleanup.hpp>

namespace tenure::model {
namespace {

template <template <class> class Kind>
struct Watch final : Kind<Vertex> {
  Watch(const Root<Vertex>& vertex, const Root<ReferenceQueue>& queue, Notice& notice)
      : Kind<Vertex>(vertex, queue), notice(notice) {}

  Notice& notice;
};

Notice& notice_of(Reference& reference) {
  switch (reference.strength()) {
    case ReferenceStrength::soft:
      return dynamic_cast<Watch<SoftReference>&>(reference).notice;
    case ReferenceStrength::weak:
      return dynamic_cast<Watch<WeakReference>&>(reference).notice;
    default:
      return dynamic_cast<Watch<PhantomReference>&>(reference).notice;
  }
}

}  // namespace

Root<Vertex> Island::enter(const Root<Vertex>& vertex) {
  shadow_.add(*vertex);
  return vertex;
}

Root<Vertex> Island::add_pair() { return enter(make_pair_vertex(shadow_.next_id())); }

Root<Vertex> Island::add_table(std::size_t degree) {
  return enter(make_table_vertex(shadow_.next_id(), degree));
}

Root<Vertex> Island::add_weak_table(std::size_t degree, Random& random) {
  return enter(make_weak_table_vertex(shadow_.next_id(), degree, random));
}

Root<Vertex> Island::add_any(Random& random) {
  const Id id = shadow_.next_id();
  if (plan_.lists_roots && random.one_in(4)) return enter(make_listed_vertex(id, random));
  if (random.one_in(3)) return enter(make_container_vertex(id, random, attachments_));

  const std::size_t first_notice = notices_.size();
  const Root vertex = make_object_vertex(
      id, random, [&](Notice::Due due) -> Notice& { return notices_.emplace_back(id, due); });
  // Only now, since a vertex that could not be made owes nothing.
  for (std::size_t index = first_notice; index < notices_.size(); ++index)
    open_notices_.push_back(&notices_[index]);
  return enter(vertex);
}

Root<Vertex> Island::follow(Holder& holder, std::size_t edge) {
  const Shadow::Edge expected = shadow_.nodes[holder.id].edges[edge];
  Root target = holder.load(edge);
  if (target) {
    require(target->id == expected.target, "an edge leads to the wrong object", holder.id);
#ifndef TENURE_MOVING
    require(target.get() == shadow_.nodes[target->id].address, "an object moved", target->id);
#endif
    target->check();
  } else {
    require(expected.target == none || expected.strength != Strength::strong, "an edge was lost", holder.id);
  }
  return target;
}

void Island::link(Holder& holder, std::size_t edge, const Root<Vertex>& target) {
  holder.store(edge, target);
  shadow_.nodes[holder.id].edges[edge].target = target ? target->id : none;
}

void Island::check_identity_hash(const Vertex& vertex) {
  std::size_t& known = shadow_.nodes[vertex.id].identity_hash;
  if (known == 0) known = identity_hash(&vertex);
  require(identity_hash(&vertex) == known, "an identity hash changed", vertex.id);
}

void Island::watch(const Root<Vertex>& vertex, Random& random) {
  using enum Notice::Due;
  const std::size_t kind = random.below(4);
  Notice& notice = notices_.emplace_back(vertex->id, kind < 2 ? when_unreachable : when_gone);
  switch (kind) {
    case 0:
      notice.reference = make<Watch<SoftReference>>(vertex, queue_, notice);
      break;
    case 1:
      notice.reference = make<Watch<WeakReference>>(vertex, queue_, notice);
      break;
    case 2:
      notice.reference = make<Watch<PhantomReference>>(vertex, queue_, notice);
      break;
    default:
      Cleaner::create(vertex, [&notice] { notice.fire(); });
  }
  open_notices_.push_back(&notice);
}

void Island::drain_queue() {
  while (const Root reference = queue_->poll()) {
    Notice& notice = notice_of(*reference);
    notice.fire();
    require(reference == notice.reference, "a queue gave a copy of a reference", notice.vertex);
    require(reference->refers_to(nullptr), "an enqueued reference was not cleared", notice.vertex);
    notice.reference = nullptr;
  }
}

void Island::release_revived(Random& random) {
  for (std::size_t count = 0; count < 8 && !revived_.empty(); ++count) {
    link(anchors, random.below(anchors.degree()), revived_.back().vertex);
    revived_.pop_back();
  }
  revived_.clear();
}

void Island::drop_anchors() {
  revived_.clear();
  for (std::size_t edge = 0; edge < anchors.degree(); ++edge) link(anchors, edge, nullptr);
}

}  // namespace tenure::model
