// Steele, Lea and Flood's SplitMix64. java/Random.java draws the same sequence.
#pragma once

#include <cstdint>

namespace bench {

constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

// Maps the upper half of `bits` to a number below `bound`.
constexpr std::uint32_t reduce(std::uint64_t bits, std::uint32_t bound) {
  return static_cast<std::uint32_t>(((bits >> 32U) * bound) >> 32U);
}

class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  std::uint32_t below(std::uint32_t bound) { return reduce(next(), bound); }

 private:
  std::uint64_t state_;
};

}  // namespace bench
