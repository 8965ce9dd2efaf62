// What a rule hands back.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leaks/cut.hpp"
#include "leaks/heap.hpp"

namespace tenure::leaks {

inline constexpr std::uint64_t mebibyte = 1 << 20;

struct Leak {
  Node object;
  Node chain_end;  // strongly reachable: the object, or one whose chain explains the leak better
  std::uint64_t retained_size;
};

struct Wording {
  std::string title;
  std::string reason;
};

struct Figures {
  std::uint64_t count = 0;
  std::uint64_t retained_size = 0;
  std::uint64_t native_size = 0;

  [[nodiscard]] std::uint64_t size() const { return retained_size + native_size; }
  Figures& operator+=(const Figures& other) {
    count += other.count;
    retained_size += other.retained_size;
    native_size += other.native_size;
    return *this;
  }
};

struct Finding {
  std::string_view rule;
  std::vector<Leak> leaks;
  // Called only for the leaks that end up standing for a suspect.
  std::function<Wording(const Leak&)> describe;
  CutAt cut = CutAt::registration;
  // Set if the objects are suspect only as a whole. Otherwise each is a leak in itself: they are then grouped
  // by their chains, and hide whatever else is held through them.
  std::optional<Leak> example{};
  std::vector<std::string> stack{};
  std::function<std::string(Node)> name_of{};  // if the program has names of its own for the objects
  std::string subject{};                       // for the signature, if not the objects' class
  bool outranks_holders = false;               // the later rules' leaks on its chains are only how it is held
  std::optional<Figures> before{};             // if it was found by its growth
};

using Findings = std::vector<Finding>;

inline auto always(Wording wording) {
  return [wording = std::move(wording)](const Leak&) { return wording; };
}

inline Leak leak_of(const Heap& heap, Node object) {
  return {object, object, heap.retention.retained_size(object)};
}

inline std::uint64_t total_size(const std::vector<Leak>& leaks) {
  std::uint64_t total = 0;
  for (const Leak& leak : leaks) total += leak.retained_size;
  return total;
}

inline std::uint64_t total_native_size(const Heap& heap, const std::vector<Leak>& leaks) {
  std::uint64_t total = 0;
  if (heap.native.live_owners().empty()) return total;
  for (const Leak& leak : leaks) total += heap.native.retained_by(leak.object);
  return total;
}

}  // namespace tenure::leaks
