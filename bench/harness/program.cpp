#include "harness/program.hpp"

#include <chrono>
#include <cstddef>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string>

#include "harness/arguments.hpp"
#include "harness/collector.hpp"

namespace bench {
namespace {

constexpr int usage_status = 2;
constexpr int out_of_memory_status = 3;  // as with HotSpot's -XX:+ExitOnOutOfMemoryError

const Workload& find_workload(std::string_view name, std::span<const Workload> workloads) {
  std::string known;
  for (const Workload& workload : workloads) {
    if (workload.name == name) return workload;
    known.append(" ").append(workload.name);
  }
  throw std::invalid_argument("choose a workload from:" + known);
}

double in_seconds(std::chrono::nanoseconds time) { return std::chrono::duration<double>(time).count(); }

void print_stalls(std::string_view name, const Stalls& stalls) {
  std::cout << ' ' << name << "_count " << stalls.count << ' ' << name << "_p99 " << in_seconds(stalls.p99)
            << ' ' << name << "_longest " << in_seconds(stalls.longest);
}

void print_timed_part(const Meter& meter) {
  const Meter::Reading& from = meter.started();
  const Meter::Reading& to = meter.stopped();
  std::cout << " seconds " << in_seconds(to.time - from.time) << " cpu_seconds "
            << in_seconds(to.cpu_time - from.cpu_time);
  if (const auto& watch = meter.watch()) print_stalls("stall", watch->stalls());
  if (const auto& noise = meter.noise()) print_stalls("noise", *noise);
  if (from.totals && to.totals) {
    std::cout << " allocated_bytes " << to.totals->allocated_bytes - from.totals->allocated_bytes
              << " young_collections " << to.totals->young_collections - from.totals->young_collections
              << " full_collections " << to.totals->full_collections - from.totals->full_collections;
  }
}

void run_workload(const Workload& workload, const Arguments& arguments) {
  if (arguments.scale != 1 && !workload.scales) {
    throw std::invalid_argument(std::string(workload.name) + " has only one scale");
  }
  start_collector(arguments.heap_mib);
  Meter meter(arguments);
  const Checksum checksum = workload.run(meter);
  const auto live_bytes = meter.live_bytes();
  if (arguments.live_size && !live_bytes) throw std::invalid_argument("only Tenure measures the live size");

  std::cout << "checksum " << checksum.value();
  if (live_bytes) {
    std::cout << " live_bytes " << *live_bytes;
  } else {
    print_timed_part(meter);
  }
  std::cout << '\n';
}

}  // namespace

int run_program(int argc, char** argv, std::span<const Workload> workloads) {
  const std::span<char* const> words(argv, static_cast<std::size_t>(argc));
  try {
    const Arguments arguments = Arguments::parse(words.subspan(1));
    if (arguments.version) {
      std::cout << collector_version() << '\n' << "Built with " BENCH_TOOLCHAIN "\n";
    } else {
      run_workload(find_workload(arguments.workload, workloads), arguments);
    }
    return 0;
  } catch (const std::invalid_argument& error) {
    std::cerr << error.what() << "\nusage: " << words.front() << ' ' << Arguments::usage << '\n';
    return usage_status;
  } catch (const std::bad_alloc&) {
    std::cerr << "out of memory\n";
    return out_of_memory_status;
  }
}

}  // namespace bench
