#include "harness/collector.hpp"

#include <new>
#include <stdexcept>

#include <tenure/tenure.h>

#include "harness/pages.hpp"

namespace bench {

std::string collector_version() { return std::string("Tenure ") + tenure_version(); }

void start_collector(std::optional<std::size_t> heap_mib) {
  const std::string size = std::to_string(heap_mib.value_or(0)) + "m";
  const std::string flags = heap_mib ? "-Xms" + size + " -Xmx" + size : "";
  if (!tenure_start(flags.c_str())) throw std::invalid_argument(tenure_error());
}

// As in ../tenure/collector.cpp, the first object shows where the heap begins.
void touch_heap(std::size_t heap_bytes) {
  tenure_type_description description{};
  description.name = "First";
  description.size = sizeof(std::size_t);
  tenure_type* const type = tenure_type_new(&description);
  void* const first = type != nullptr ? tenure_new(type) : nullptr;
  if (first == nullptr) throw std::bad_alloc();
  touch_pages(first, heap_bytes);
  tenure_type_release(type);
}

std::optional<Totals> totals_so_far() {
  const tenure_stats stats = tenure_get_stats();
  return Totals{.allocated_bytes = stats.allocated_bytes,
                .young_collections = stats.young_collections,
                .full_collections = stats.full_collections};
}

std::optional<std::size_t> measure_live_bytes() { return std::nullopt; }

}  // namespace bench
