// What collections do to addresses. The same source runs on the default heap and on the moving one.
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <set>
#include <string_view>
#include <vector>

#include <tenure/tenure.hpp>

#include "tours.hpp"

using namespace tenure;

namespace {

constexpr const char* flags = "-Xms64m -Xmx64m -Xmn32m";
constexpr std::size_t record_count = 100'000;
constexpr std::size_t group_size = 100;
constexpr std::size_t groups_per_kept_group = 10;
constexpr std::size_t page_size = 4096;

struct Record {
  std::size_t id;
};

using Records = Array<Field<Record>>;

// As numbers in memory from malloc, where they neither own nor pin. A dropped record's is 0.
using Addresses = std::vector<std::uintptr_t>;

Addresses addresses_of(const Records& records) {
  Addresses addresses;
  for (const Field<Record>& record : records)
    addresses.push_back(reinterpret_cast<std::uintptr_t>(record.get()));
  return addresses;
}

std::ostream& row(std::string_view label) { return std::cout << std::left << std::setw(18) << label; }

// Returns how many records moved.
std::size_t show_collection(std::string_view label, void (*run)(), const Records& records) {
  const Addresses before = addresses_of(records);
  run();
  const Addresses after = addresses_of(records);

  std::size_t alive = 0;
  std::size_t moved = 0;
  std::set<std::uintptr_t> pages;
  for (std::size_t index = 0; index < after.size(); ++index) {
    if (after[index] == 0) continue;
    ++alive;
    if (after[index] != before[index]) ++moved;
    pages.insert(after[index] / page_size);
  }
  row(label) << moved << " of " << alive << " records moved; they lie in " << pages.size() << " pages\n";
  return moved;
}

bool show_holes_filled(const Addresses& dropped) {
  const std::set<std::uintptr_t> holes(dropped.begin(), dropped.end());
  std::size_t reused = 0;
  for (std::size_t id = 0; id < dropped.size(); ++id) {
    if (holes.contains(reinterpret_cast<std::uintptr_t>(make<Record>(id).get()))) ++reused;
  }
  row("allocation") << reused << " of " << dropped.size() << " new records took the place of a dropped one\n";
  return reused != 0;
}

}  // namespace

bool tour_addresses() {
  const bool moves = stats().objects_move;
  std::cout << "\n== Addresses "
            << (moves ? "under tenure::moving: copied, then compacted" : "by default: they stay") << "\n   "
            << flags << "\n\n";
  const Heap heap(Options::parse(flags));
  const Root records = make_array<Field<Record>>(record_count);
  for (std::size_t id = 0; id < record_count; ++id) records[id] = make<Record>(id);
  const std::size_t copied = show_collection("young collection", collect_young, *records);

  Addresses dropped;
  for (std::size_t id = 0; id < record_count; ++id) {
    if (id / group_size % groups_per_kept_group == 0) continue;
    dropped.push_back(reinterpret_cast<std::uintptr_t>(records[id].get()));
    records[id] = nullptr;
  }
  row("") << dropped.size() << " are dropped\n";
  const std::size_t compacted = show_collection("full collection", collect, *records);

  for (std::size_t id = 0; id < record_count; ++id) {
    if (records[id] && records[id]->id != id) return false;
  }
  return moves ? copied != 0 && compacted != 0 : copied == 0 && compacted == 0 && show_holes_filled(dropped);
}
