#include "harness/collector.hpp"

#include <tenure/tenure.hpp>

namespace bench {
namespace {

tenure::Options options_for(std::optional<std::size_t> heap_mib) {
  if (!heap_mib) return {};
  const std::string size = std::to_string(*heap_mib) + "m";
  return tenure::Options::parse("-Xms" + size + " -Xmx" + size + " -XX:+AlwaysPreTouch");
}

}  // namespace

std::string collector_version() { return "Tenure " BENCH_TENURE_VERSION; }

void start_collector(std::optional<std::size_t> heap_mib) {
  static const tenure::Heap heap(options_for(heap_mib));
}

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
