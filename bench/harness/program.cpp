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

void print(std::string_view name, const Pauses& pauses) {
  std::cout << name << ' ' << pauses.count << " p50 " << in_seconds(pauses.p50) << " p99 "
            << in_seconds(pauses.p99) << " longest " << in_seconds(pauses.longest) << '\n';
}

void run_workload(const Workload& workload, const Arguments& arguments) {
  if (arguments.scale != 1 && !workload.scales) {
    throw std::invalid_argument(std::string(workload.name) + " has only one scale");
  }
  start_collector(arguments.heap_mib);
  Meter meter(arguments);
  const Checksum checksum = workload.run(meter);

  std::cout << "checksum " << checksum.value() << '\n';
  if (arguments.live_size) {
    const auto live_bytes = meter.live_bytes();
    if (!live_bytes) throw std::invalid_argument("only Tenure measures the live size");
    std::cout << "live_bytes " << *live_bytes << '\n';
    return;
  }
  std::cout << "seconds " << in_seconds(meter.elapsed()) << '\n';
  print("pauses", pauses_so_far());
  if (const auto& felt = meter.felt()) {
    std::cout << "cpu_seconds " << in_seconds(felt->work.cpu_time) << '\n';
    print("stalls", felt->work.stalls);
    print("noise", felt->noise);
  }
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
