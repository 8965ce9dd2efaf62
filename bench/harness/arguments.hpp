// The command line that all the C++ benchmark programs share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace bench {

struct Arguments {
  static constexpr std::string_view usage =
      "WORKLOAD [--heap-mib N] [--threads N] [--scale N] [--live-mib N] [--live-size] | --version";
  static constexpr std::uint32_t max_scale = 100;         // every count still fits 32 bits
  static constexpr std::size_t max_live_mib = 1U << 17U;  // likewise

  // Throws std::invalid_argument.
  static Arguments parse(std::span<char* const> words);

  std::string_view workload;
  std::optional<std::size_t> heap_mib;
  std::size_t threads = 1;     // for the workloads that use several
  std::uint32_t scale = 1;     // multiplies the live data and the work
  std::size_t live_mib = 256;  // of `service`
  bool live_size = false;
  bool version = false;
};

}  // namespace bench
