// Byte arrays of 1 to 127 bytes, of which the newest half million are alive. None holds a pointer.
#include <algorithm>
#include <cstdint>

#include "harness/random.hpp"
#include "memory.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::uint32_t window_size = 500'000;
constexpr std::uint32_t laps = 24;
constexpr std::uint32_t slots_per_tick = 256;
constexpr std::uint32_t max_length = 127;  // fits Java's signed byte

using Bytes = Array<std::uint8_t>;

// Every byte holds the length, since the peers' arrays do not know their own.
Root<Bytes> make_bytes(Random& random) {
  const std::uint32_t length = 1 + random.below(max_length);
  Root<Bytes> bytes = make_array<std::uint8_t>(length);
  std::fill_n(&bytes[0], length, static_cast<std::uint8_t>(length));
  return bytes;
}

std::uint8_t last_byte(const Field<Bytes>& bytes) { return bytes[bytes[0] - 1U]; }

}  // namespace

Checksum run_bytes(Meter& meter) {
  Checksum checksum;
  Random random;
  StallLog& log = meter.start_watched().log();
  const Root<Array<Field<Bytes>>> window = make_array<Field<Bytes>>(window_size);
  for (std::uint32_t lap = 0; lap < laps; ++lap) {
    for (std::uint32_t slot = 0; slot < window_size; ++slot) {
      if (window[slot]) checksum.add(last_byte(window[slot]));
      window[slot] = make_bytes(random);
      log.tick_every(slots_per_tick, slot);
    }
  }
  meter.stop();
  meter.at_peak();
  return checksum;
}

}  // namespace bench
