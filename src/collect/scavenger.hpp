#pragma once

#include <array>

#include "collect/cluster.hpp"
#include "collect/copy_buffer.hpp"
#include "collect/region_lock.hpp"
#include "collect/trace.hpp"
#include "heap/spaces.hpp"

namespace tenure::internal {

// What the workers of one young collection agree on.
struct ScavengeRules {
  Stamp stamp = Stamp::odd;
  unsigned tenuring_threshold = 0;
  bool audits = false;
  std::uint64_t unusual_bits = 0;  // an object with any of these in its header needs more than a copy
  Budget survivor_budget;
  Budget old_budget;
  RegionLocks locks;
};

struct ScavengeResult {
  std::array<std::size_t, max_age + 1> survivor_bytes_by_age{};
  std::size_t survivor_bytes = 0;
  std::size_t promoted_bytes = 0;
  std::size_t resurvived_bytes = 0;  // of all these, what came from the survivor space
  std::size_t stranded_bytes = 0;    // fitted in neither generation, and so were left as they were
};

// A worker of a young collection. Its stack holds slots that point into young regions.
//
// The first worker to reach an object decides its fate: copied, or *staying* where it is, which is what
// pinned, immovable and stranded objects do. That worker then scans it. Visiting a slot twice is
// harmless.
class Scavenger final : public TraceWorker {
 public:
  Scavenger(Spaces& spaces, ScavengeRules& rules, const Discovery& discovery);

  TENURE_INLINE void visit(Slot slot) override {
    if (may_hold_young(kinds_.at(untagged(slot.load())))) stack.push_back(slot.bits());
  }

  std::size_t trace_batch() override;
  bool keep_if_reached(Slot slot) override;

  // For a slot outside the heap. Updates it at once, and says whether its target is still young.
  bool update_root(Slot slot);

  void keep_alive(Object* pinned);
  void keep_resident(Object* old_resident);
  void scan_dirty_cards(RegionIndex region);

  // After the workers have stopped. Adds this one's figures to `result`.
  void finish(ScavengeResult& result);

 private:
  struct Survivor {
    Object* object;
    bool is_young;
  };

  [[nodiscard]] bool is_decided(Header header) const {
    return header.is_forwarded() || header.is_old() || header.stamp() == rules_.stamp;
  }

  std::size_t trace_cluster(Slot slot);
  void remember(Slot slot) const;
  bool try_plain_copy(Link link, Cluster& cluster);
  Header claim(const Object* object);
  Survivor copy_out(Object* object, Header header);
  bool update(Slot slot);
  Survivor evacuate(Object* object);
  Survivor keep_in_place(Object* object);
  Survivor outcome(Object* object, Header header) const;
  void note_stayer(const Object* object);
  void scan_old(const Object* object, Span dirty);

  const KindMap kinds_;
  Spaces& spaces_;
  ScavengeRules& rules_;
  CopyBuffer<Destination::survivor> survivors_;
  CopyBuffer<Destination::old> promoted_;
  HeldRegion held_;  // nothing between calls, so that a worker never waits for one that is idle
  Cluster::Backlog backlog_;
  std::array<std::size_t, max_age + 1> bytes_by_age_{};
  std::size_t stranded_bytes_ = 0;
  std::size_t resurvived_bytes_ = 0;
  const Object* last_scanned_ = nullptr;
};

}  // namespace tenure::internal
