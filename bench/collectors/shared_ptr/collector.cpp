#include "harness/collector.hpp"

#include <mimalloc.h>

namespace bench {

std::string collector_version() {
  return "std::shared_ptr on mimalloc (version number " + std::to_string(mi_version()) + ")";
}

// Reference counting has no use for spare room, so it runs without a limit.
void start_collector(std::optional<std::size_t> /*heap_mib*/) {
  mi_option_enable(mi_option_large_os_pages);  // falls back to the transparent huge pages the others get
}

std::optional<Totals> totals_so_far() { return std::nullopt; }

std::optional<std::size_t> measure_live_bytes() { return std::nullopt; }

}  // namespace bench
