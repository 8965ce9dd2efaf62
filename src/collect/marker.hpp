// The one trace of every collection that stops the world.
//
// The first worker to reach an object decides its fate, marks it and scans it. A young collection goes no
// further than the young regions, where it finds the old objects marked already. It makes each object that it
// reaches a survivor or old, and in a moving program copies it unless it is pinned or anchored.
//
// Following a link twice is harmless.
#pragma once

#include <array>
#include <cstddef>

#include "collect/budget.hpp"
#include "collect/cluster.hpp"
#include "collect/listed_roots.hpp"
#include "collect/prefetch.hpp"
#include "collect/region_lock.hpp"
#include "collect/trace.hpp"
#include "heap/hole_filler.hpp"
#include "heap/object_finder.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

enum class TraceMode : std::uint8_t { full, young, young_copying };

// What the workers of one collection agree on.
struct TraceRules {
  TraceMode mode = TraceMode::full;
  unsigned tenuring_threshold = 0;
  bool checks_self_pointers = false;
  ObjectFinder* doubts = nullptr;  // set if slots are in doubt: see DoubtingTracer
  const ListedRoots* listed_roots = nullptr;
  Budget survivor_budget;
  Budget old_budget;
  RegionLocks locks;
};

struct TraceResult {
  // Of a full collection.
  std::size_t live_bytes = 0;

  // Of a young one.
  std::array<std::size_t, max_age + 1> survivor_bytes_by_age{};
  std::size_t survivor_bytes = 0;
  std::size_t promoted_bytes = 0;
  std::size_t resurvived_bytes = 0;  // of all these, what had survived before
  std::size_t stranded_bytes = 0;    // fitted in neither generation, and so were left as they were

  [[nodiscard]] std::size_t young_survived() const {
    return survivor_bytes + promoted_bytes + stranded_bytes;
  }
};

class Marker final : public TraceWorker {
 public:
  Marker(Space& space, TraceRules& rules, const Discovery& discovery);

  void begin();
  // After the workers have stopped. Adds this one's figures to `result`.
  void finish(TraceResult& result);

  [[nodiscard]] TENURE_INLINE bool may_follow(Address target) const override {
    return is_collected(target) && (mode_ == TraceMode::full || !space_.old.has(target - header_size));
  }
  TENURE_INLINE void keep(Link link) override {
    if (is_collected(link.target)) stack.push_back(link);
  }
  TENURE_INLINE void visit(Slot slot) override { keep(link_in(slot)); }

  void keep_alive(const Object* object) {
    if (is_collected(object->start())) stack.push_back({address_of(object->payload())});
  }

  // Returns the work done, counted in objects.
  std::size_t scan_cards(const RegionCards& dirty);

  std::size_t trace_batch() override;
  bool keep_if_reached(Link link) override;

 private:
  // Where an object is once it has been reached.
  struct Survivor {
    Object* object;
    bool is_young;
  };

  // Memory for copies.
  struct CopyBuffer {
    Address top = 0;
    HoleFiller filler{top, Space::Purpose::copies};
  };

  [[nodiscard]] TENURE_INLINE bool is_collected(Address target) const {
    return flags_.at(target).has(collected_);
  }

  template <TraceMode mode>
  std::size_t trace_batch_as();
  template <TraceMode mode>
  std::size_t trace_cluster(Link link);
  template <TraceMode mode>
  void follow(Link link, RegionFlags flags, Cluster& cluster);
  template <TraceMode mode>
  bool update_if_marked(Link link, Address word) const;
  template <TraceMode mode>
  bool update_if_reached(Link link, Address word) const;
  template <TraceMode mode>
  Survivor decide_fate(Object* object, Header header, std::size_t mapped_size, std::size_t size);
  template <TraceMode mode>
  void update(Link link, const Object* original, Survivor survivor) const;
  template <TraceMode mode>
  void follow_to_run(Link link);

  void remember(Slot slot) const;
  Header examine(Object* object);
  Object* try_copy(const Object* object, std::size_t size, CopyBuffer& buffer);
  bool refill(CopyBuffer& buffer, std::size_t size);
  void scan_by_code(const Object* object, Span range);
  void scan_old(const Object* object, Span dirty);
  void scan_condemned(const Object* object, Span dirty);

  const FlagMap flags_;
  Space& space_;
  TraceRules& rules_;
  TraceMode mode_ = TraceMode::full;
  RegionFlags::Flag collected_ = RegionFlags::in_use;

  HeldRegion held_;  // nothing between calls, so that a worker never waits for one that is idle
  Cluster::Backlog backlog_;
  Neighbourhood neighbourhood_;

  Allowance survivor_allowance_;
  Allowance old_allowance_;
  CopyBuffer survivor_copies_;
  CopyBuffer old_copies_;
  bool can_copy_ = true;  // until the space has no more room
  TraceResult result_;
};

}  // namespace tenure::internal
