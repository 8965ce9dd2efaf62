#pragma once

#include <tenure/stats.hpp>

#include "collect/full_collection.hpp"
#include "collect/parts.hpp"
#include "collect/young_collection.hpp"
#include "heap/spaces.hpp"
#include "options/settings.hpp"
#include "policy/sizing.hpp"

namespace tenure::internal {

// Runs single collections and keeps the generations' books. Which to run, and when, is the Policy's choice.
class Collector {
 public:
  Collector(const Settings& settings, Spaces& spaces, Sizing& sizing);

  // Makes the heap walkable and the books exact. The world is stopped.
  static void retire_allocators();

  // The world is stopped. Fills in `event` apart from its id, cause, start and pause.
  Outcome collect(const Plan& plan, CollectionEvent& event);

  // After a fork that may have caught a thread between a store and its barrier.
  void distrust_cards() { cards_are_stale_ = true; }

  [[nodiscard]] unsigned tenuring_threshold() const { return tenuring_threshold_; }
  Pins& pins() { return parts_.pins; }
  WorkerPool& workers() { return parts_.workers; }
  DoomedObjects& doomed() { return parts_.doomed; }
  ReferenceProcessor& references() { return parts_.references; }

 private:
  bool collect_young(CollectionEvent& event, const SoftRetention& soft);
  void collect_full(CollectionEvent& event, const Plan& request);
  void begin(CollectionEvent& event, CollectionKind kind, const SoftRetention& soft);
  void note_survival(const CollectionEvent& event, std::size_t survived);
  void end(CollectionEvent& event);

  const Settings& settings_;
  Spaces& spaces_;
  Sizing& sizing_;
  CollectorParts parts_;
  YoungCollection young_;
  FullCollection full_;
  unsigned tenuring_threshold_;
  bool cards_are_stale_ = false;
};

}  // namespace tenure::internal
