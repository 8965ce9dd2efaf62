// Checking a dump and its index is most of the time that a second question takes, so this uses every core,
// and several chains of multiplications on each.
#include "graph/digest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <vector>

#include "graph/parallel.hpp"
#include "graph/prefetch.hpp"

namespace tenure::graph {
namespace {

using Lanes = std::array<std::uint64_t, 8>;

template <class Words>
std::uint64_t hash_of(const Words& words) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint64_t)});
}

// Each step can be undone, so a change to one word always changes its lane. The factors differ, or a change
// to a word's top bit could be cancelled by one to a single bit of the lane's next word.
void absorb(Lanes& lanes, const char* block) {
  constexpr std::uint64_t word_factor = 0xbf58476d1ce4e5b9;
  constexpr std::uint64_t lane_factor = 0x9e3779b97f4a7c15;
  for (std::uint64_t& lane : lanes) {
    std::uint64_t word = 0;
    std::memcpy(&word, block, sizeof word);
    block += sizeof word;
    lane = std::rotl(lane + (word * word_factor), 31) * lane_factor;
  }
}

std::uint64_t digest_of_part(std::string_view bytes) {
  constexpr std::size_t read_ahead = 2048;
  Lanes lanes{bytes.size()};
  for (; bytes.size() >= sizeof lanes; bytes.remove_prefix(sizeof lanes)) {
    prefetch(bytes.data() + std::min(read_ahead, bytes.size()));
    absorb(lanes, bytes.data());
  }
  return hash_of(std::array{hash_of(lanes), std::uint64_t{std::hash<std::string_view>()(bytes)}});
}

}  // namespace

std::uint64_t digest_of(std::string_view bytes) {
  constexpr std::size_t part_size = 16 << 20;
  std::vector<std::uint64_t> parts((bytes.size() + part_size - 1) / part_size);
  in_parallel(parts.size(), [&](std::size_t part) {
    parts[part] = digest_of_part(bytes.substr(part * part_size, part_size));
  });
  return hash_of(parts);
}

}  // namespace tenure::graph
