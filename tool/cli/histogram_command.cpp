#include "cli/histogram_command.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "hprof/histogram.hpp"
#include "io/table.hpp"
#include "io/text.hpp"

namespace tenure::cli {
namespace {

void sort_rows(std::vector<hprof::HistogramRow>& rows, std::string_view order) {
  const auto key = [by_count = order == "count",
                    by_shallow = order == "shallow"](const hprof::HistogramRow& row) {
    if (by_count) return std::pair(row.all.count, row.all.size);
    return std::pair(by_shallow ? row.all.size : row.retained_size, row.all.size);
  };
  std::ranges::sort(rows, [&](const auto& a, const auto& b) {
    return key(a) == key(b) ? a.class_name < b.class_name : key(a) > key(b);
  });
}

void add_tallies(io::Json& json, const hprof::Tally& all, const hprof::Tally& reachable) {
  json["count"] = all.count;
  json["shallow_size"] = all.size;
  json["reachable_count"] = reachable.count;
  json["reachable_size"] = reachable.size;
}

io::Json histogram_json(io::Json json, const hprof::Histogram& histogram) {
  add_tallies(json, histogram.all, histogram.reachable);
  io::Json& classes = json["classes"];
  for (const hprof::HistogramRow& row : histogram.rows) {
    io::Json entry{{"class", row.class_name}};
    add_tallies(entry, row.all, row.reachable);
    entry["retained_size"] = row.retained_size;
    classes.push_back(std::move(entry));
  }
  return json;
}

void print_histogram(std::string_view title, const hprof::Histogram& histogram, std::size_t top) {
  using io::readable_count;
  using io::readable_size;
  fmt::print("{}: {} objects in {}, of which {} in {} are strongly reachable.\n", title,
             readable_count(histogram.all.count), readable_size(histogram.all.size),
             readable_count(histogram.reachable.count), readable_size(histogram.reachable.size));
  fmt::print(
      "Count and Shallow include garbage. Live is what is strongly reachable, and only that retains.\n\n");
  io::Table table({{"Count"},
                   {"Shallow"},
                   {"Live count"},
                   {"Live size"},
                   {"Retained"},
                   {"Class", io::Table::Align::left}});
  for (const hprof::HistogramRow& row :
       std::span(histogram.rows).first(std::min(top, histogram.rows.size()))) {
    table.add_row({readable_count(row.all.count), readable_size(row.all.size),
                   readable_count(row.reachable.count), readable_size(row.reachable.size),
                   readable_size(row.retained_size), row.class_name});
  }
  fmt::print("{}", table.text());
  print_remainder(histogram.rows.size(), top, "classes");
}

}  // namespace

ExitStatus run_histogram(const HistogramArguments& arguments) {
  const OpenDump input(arguments.dump);
  hprof::Histogram histogram = hprof::histogram_of(input.dump, input.retention);
  sort_rows(histogram.rows, arguments.sort);
  if (arguments.json) {
    io::print_json(histogram_json(input.json(), histogram));
  } else {
    print_histogram(input.title(), histogram, arguments.top);
  }
  return ExitStatus::analysed;
}

}  // namespace tenure::cli
