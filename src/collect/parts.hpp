#pragma once

#include "collect/pins.hpp"
#include "collect/reference_processor.hpp"
#include "collect/sweeper.hpp"
#include "collect/worker_pool.hpp"
#include "heap/spaces.hpp"
#include "options/settings.hpp"

namespace tenure::internal {

// What young and full collections both use.
struct CollectorParts {
  CollectorParts(const Settings& settings, Spaces& heap)
      : spaces(heap),
        workers(settings.workers, settings.options.verify_heap),
        pins(heap, settings.options.conservative_stacks.value_or(false)) {}

  Spaces& spaces;
  RootSet& roots = RootSet::get();
  WorkerPool workers;
  DoomedObjects doomed;
  Pins pins;
  Sweeper sweeper{spaces, workers, doomed};
  ReferenceProcessor references{spaces, pins, workers.max_workers()};
};

}  // namespace tenure::internal
