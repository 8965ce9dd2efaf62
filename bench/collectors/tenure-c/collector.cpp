#include "harness/collector.hpp"

#include <stdexcept>

#include <tenure/tenure.h>

namespace bench {

std::string collector_version() { return std::string("Tenure ") + tenure_version(); }

void start_collector(std::optional<std::size_t> heap_mib) {
  const std::string size = std::to_string(heap_mib.value_or(0)) + "m";
  const std::string flags = heap_mib ? "-Xms" + size + " -Xmx" + size + " -XX:+AlwaysPreTouch" : "";
  if (!tenure_start(flags.c_str())) throw std::invalid_argument(tenure_error());
}

std::optional<Totals> totals_so_far() {
  const tenure_stats stats = tenure_get_stats();
  return Totals{.allocated_bytes = stats.allocated_bytes,
                .young_collections = stats.young_collections,
                .full_collections = stats.full_collections};
}

std::optional<std::size_t> measure_live_bytes() { return std::nullopt; }

}  // namespace bench
