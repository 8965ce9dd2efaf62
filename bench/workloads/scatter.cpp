// An array of 4 million Fields, into which every new object is stored. One store in eight lands anywhere.
// The rest overwrite a few busy slots, and their garbage brings on the collections that must find the others.
#include <cstdint>

#include "harness/random.hpp"
#include "memory.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::uint32_t slot_count = 4'000'000;
constexpr std::uint32_t busy_slot_count = 256;
constexpr std::uint32_t stores = 72'000'000;
constexpr std::uint32_t stores_per_scattered_store = 8;
constexpr std::uint32_t stores_per_tick = 256;

struct Item {
  Item(std::uint64_t home, std::uint64_t time) : slot(home), stored_at(time) {}

  std::uint64_t slot;
  std::uint64_t stored_at;
};

}  // namespace

Checksum run_scatter(Meter& meter) {
  Random random;
  StallLog& log = meter.start_watched().log();
  const Root<Array<Field<Item>>> items = make_array<Field<Item>>(slot_count);
  for (std::uint32_t slot = 0; slot < slot_count; ++slot) {
    log.tick_every(stores_per_tick, slot);
    items[slot] = make<Item>(slot, 0U);
  }

  for (std::uint32_t store = 0; store < stores; ++store) {
    const bool scattered = store % stores_per_scattered_store == 0;
    const std::uint32_t slot = random.below(scattered ? slot_count : busy_slot_count);
    items[slot] = make<Item>(slot, store);
    log.tick_every(stores_per_tick, store);
  }
  meter.stop();
  meter.at_peak();

  Checksum checksum;
  for (std::uint32_t slot = 0; slot < slot_count; ++slot) {
    checksum.add(items[slot]->slot + items[slot]->stored_at);
  }
  return checksum;
}

}  // namespace bench
