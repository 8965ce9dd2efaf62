#include "harness/collector.hpp"

#include <tenure/tenure.hpp>

#include "harness/pages.hpp"

namespace bench {
namespace {

tenure::Options options_for(std::optional<std::size_t> heap_mib) {
  if (!heap_mib) return {};
  const std::string size = std::to_string(*heap_mib) + "m";
  return tenure::Options::parse("-Xms" + size + " -Xmx" + size);
}

}  // namespace

std::string collector_version() { return "Tenure " BENCH_TENURE_VERSION; }

void start_collector(std::optional<std::size_t> heap_mib) {
  static const tenure::Heap heap(options_for(heap_mib));
}

// Tenure has no option for this. It fills its reservation from the bottom, where the first object lies.
// Filling the heap with objects instead would teach its policy a workload that is not the one to be timed.
void touch_heap(std::size_t heap_bytes) { touch_pages(tenure::make<std::size_t>().get(), heap_bytes); }

std::optional<Totals> totals_so_far() {
  const tenure::Stats stats = tenure::stats();
  return Totals{.allocated_bytes = stats.allocated_bytes,
                .young_collections = stats.young_collections,
                .full_collections = stats.full_collections};
}

std::optional<std::size_t> measure_live_bytes() {
  tenure::collect();
  return tenure::stats().used_bytes;
}

}  // namespace bench
