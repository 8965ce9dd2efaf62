// Compares by class name, since objects and classes move between dumps. Garbage is left out: how much of it a
// dump holds depends only on when the collector last ran.
#include "cli/diff_command.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "hprof/histogram.hpp"
#include "io/table.hpp"
#include "io/text.hpp"

namespace tenure::cli {
namespace {

struct Snapshot {
  std::string title;
  io::Json source;
  hprof::Histogram histogram;
};

// Only one dump is in memory at a time.
Snapshot take_snapshot(const DumpArgument& argument) {
  const OpenDump input(argument);
  return {input.title(), input.json(),
          hprof::histogram_of(input.dump, input.retention, hprof::Naming::stable)};
}

struct Figure {
  std::uint64_t before = 0;
  std::uint64_t after = 0;

  [[nodiscard]] std::int64_t change() const { return static_cast<std::int64_t>(after - before); }
  [[nodiscard]] std::uint64_t distance() const { return std::max(before, after) - std::min(before, after); }
  [[nodiscard]] io::Json json() const { return {{"before", before}, {"after", after}, {"change", change()}}; }
  [[nodiscard]] std::string change_text(std::string (*readable)(std::uint64_t)) const {
    return before == after ? "0" : fmt::format("{}{}", after > before ? '+' : '-', readable(distance()));
  }
};

struct ClassChange {
  std::string_view name;
  Figure count;
  Figure size;
  Figure retained_size;
};

// The greatest change in size is first, whether up or down.
std::vector<ClassChange> changes_between(const hprof::Histogram& before, const hprof::Histogram& after) {
  std::map<std::string_view, ClassChange> by_name;
  const auto enter = [&](const hprof::Histogram& histogram, std::uint64_t Figure::* side) {
    for (const hprof::HistogramRow& row : histogram.rows) {
      ClassChange& change = by_name[row.class_name];
      change.name = row.class_name;
      change.count.*side = row.reachable.count;
      change.size.*side = row.reachable.size;
      change.retained_size.*side = row.retained_size;
    }
  };
  enter(before, &Figure::before);
  enter(after, &Figure::after);

  const auto magnitude = [](const ClassChange& change) {
    return std::array{change.size.distance(), change.retained_size.distance(), change.count.distance()};
  };
  std::vector<ClassChange> changes;
  for (const auto& [name, change] : by_name) {
    if (magnitude(change) != magnitude({})) changes.push_back(change);
  }
  std::ranges::sort(changes, [&](const ClassChange& a, const ClassChange& b) {
    return std::pair(magnitude(b), a.name) < std::pair(magnitude(a), b.name);
  });
  return changes;
}

void print_changes(std::span<const ClassChange> changes, std::size_t top) {
  if (changes.empty()) return fmt::print("No class changed.\n");
  io::Table table({{"Count"},
                   {"Change"},
                   {"Shallow"},
                   {"Change"},
                   {"Retained"},
                   {"Change"},
                   {"Class", io::Table::Align::left}});
  for (const ClassChange& change : changes.first(std::min(top, changes.size()))) {
    table.add_row({io::readable_count(change.count.after), change.count.change_text(io::readable_count),
                   io::readable_size(change.size.after), change.size.change_text(io::readable_size),
                   io::readable_size(change.retained_size.after),
                   change.retained_size.change_text(io::readable_size), std::string(change.name)});
  }
  fmt::print("{}", table.text());
  print_remainder(changes.size(), top, "classes that changed");
}

io::Json changes_json(std::span<const ClassChange> changes) {
  io::Json classes = io::Json::array();
  for (const ClassChange& change : changes) {
    classes.push_back({{"class", change.name},
                       {"reachable_count", change.count.json()},
                       {"reachable_size", change.size.json()},
                       {"retained_size", change.retained_size.json()}});
  }
  return classes;
}

}  // namespace

ExitStatus run_diff(const DiffArguments& arguments) {
  const Snapshot before = take_snapshot(earlier_dump(arguments.before, arguments.after));
  const Snapshot after = take_snapshot(arguments.after);
  const std::vector<ClassChange> changes = changes_between(before.histogram, after.histogram);
  const Figure count{before.histogram.reachable.count, after.histogram.reachable.count};
  const Figure size{before.histogram.reachable.size, after.histogram.reachable.size};
  if (arguments.json) {
    io::print_json({{"before", before.source},
                    {"after", after.source},
                    {"reachable_count", count.json()},
                    {"reachable_size", size.json()},
                    {"classes", changes_json(changes)}});
  } else {
    fmt::print("From {} to {}\nStrongly reachable now: {} objects ({}) in {} ({}).\n\n", before.title,
               after.title, io::readable_count(count.after), count.change_text(io::readable_count),
               io::readable_size(size.after), size.change_text(io::readable_size));
    print_changes(changes, arguments.top);
  }
  return ExitStatus::analysed;
}

}  // namespace tenure::cli
