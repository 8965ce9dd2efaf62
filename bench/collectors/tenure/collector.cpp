#include "harness/collector.hpp"

#include <tenure/tenure.hpp>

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

Pauses pauses_so_far() {
  const tenure::Stats stats = tenure::stats();
  return {.count = stats.young_collections + stats.full_collections,
          .p50 = stats.p50_pause,
          .p99 = stats.p99_pause,
          .longest = stats.max_pause};
}

std::optional<std::size_t> measure_live_bytes() {
  tenure::collect();
  return tenure::stats().used_bytes;
}

}  // namespace bench
