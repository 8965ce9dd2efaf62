#include "options/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <utility>

#include <tenure/detail/field_word.hpp>

#include "options/flags.hpp"
#include "options/parse.hpp"
#include "options/validate.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t heap_alignment = 2 * mib;
constexpr std::size_t smallest_young = 3 * space_alignment;  // Eden and two survivor spaces

// HotSpot's defaults.
constexpr unsigned default_new_ratio = 2;
constexpr unsigned default_survivor_ratio = 8;
constexpr std::size_t small_machine_heap = 96 * mib * 13 / 10;
constexpr std::size_t least_default_initial_heap = 8 * mib;
constexpr std::size_t least_default_initial_old = 5 * mib;

// Narrow Fields span 16 GiB, of which the first is not heap, and regions need some slack.
constexpr std::size_t largest_reachable_heap = sizeof(detail::FieldWord::Bits) == 4 ? 14 * gib : largest_heap;
constexpr std::string_view beyond_reach =
    " is above 14g, the most that 32-bit Fields can reach. For more, build Tenure with "
    "-DTENURE_WIDE_FIELDS=ON.";

// Under such a limit the heap reserves a little over twice its maximum, so the program keeps more than half.
constexpr std::size_t address_space_per_heap_byte = 6;

std::size_t round_down(std::size_t size, std::size_t unit) { return size / unit * unit; }
std::size_t round_up(std::size_t size, std::size_t unit) { return round_down(size + unit - 1, unit); }

// ---- The environment ----

// A bound from the environment drags along the program's other bound, rather than contradict it.
void reconcile(Options& merged, const Options& environment, Flag::Member<std::optional<std::size_t>> initial,
               Flag::Member<std::optional<std::size_t>> max) {
  if (!(merged.*max) || merged.*initial <= merged.*max) return;
  if (environment.*max && !(environment.*initial)) merged.*initial = merged.*max;
  if (environment.*initial && !(environment.*max)) merged.*max = merged.*initial;
}

Options overlay(Options options, std::string_view flags) {
  validate(options);
  if (flags.empty()) return options;
  try {
    Options environment;
    apply_flags(flags, environment);
    if (environment.new_ratio) options.new_size = options.max_new_size = std::nullopt;  // they would mask it
    apply_flags(flags, options);
    reconcile(options, environment, &Options::initial_heap_size, &Options::max_heap_size);
    reconcile(options, environment, &Options::new_size, &Options::max_new_size);
    validate(options);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string("TENURE_OPTIONS: ") + error.what());
  }
  return options;
}

// ---- The whole heap ----

std::size_t share_of(std::size_t ram, double percentage) {
  const double share = static_cast<double>(ram) * percentage / 100;
  return static_cast<std::size_t>(std::min(share, static_cast<double>(largest_reachable_heap)));
}

std::size_t default_max_heap(const Options& options, std::size_t ram, std::size_t address_space) {
  std::size_t size = share_of(ram, options.min_ram_percentage);
  if (size >= small_machine_heap) {
    size = std::max(share_of(ram, options.max_ram_percentage), small_machine_heap);
  }
  size = std::min(size, round_down(address_space / address_space_per_heap_byte, heap_alignment));
  return std::max({size, options.initial_heap_size.value_or(0), smallest_heap});
}

std::size_t default_initial_heap(const Options& options, std::size_t ram) {
  return std::max({share_of(ram, options.initial_ram_percentage), least_default_initial_heap,
                   options.new_size.value_or(0) + least_default_initial_old});
}

void size_heap(Settings& settings, const os::Limits& machine) {
  const Options& options = settings.options;
  settings.address_space_is_limited = machine.address_space != os::unlimited;
  const std::size_t ram = options.max_ram.value_or(machine.memory);
  const std::size_t max =
      options.max_heap_size.value_or(default_max_heap(options, ram, machine.address_space));
  settings.is_frugal = !options.initial_heap_size && !options.max_heap_size && !options.max_ram &&
                       !settings.young_is_fixed &&
                       options.initial_ram_percentage == Options().initial_ram_percentage;
  const std::size_t initial =
      options.initial_heap_size.value_or(default_initial_heap(options, settings.is_frugal ? 0 : ram));
  // A maximum is only a bound, and is often set high to mean "no limit". An initial size is a demand.
  if (options.initial_heap_size > largest_reachable_heap)
    throw std::invalid_argument("InitialHeapSize (-Xms)" + std::string(beyond_reach));
  if (max > largest_reachable_heap)
    settings.warnings.push_back("MaxHeapSize (-Xmx)" + std::string(beyond_reach) + " 14g will be used.");
  settings.max_heap = std::min(round_up(max, heap_alignment), largest_reachable_heap);
  settings.initial_heap = std::clamp(round_up(initial, heap_alignment), smallest_heap, settings.max_heap);
}

// ---- The young generation ----

std::string in_kib(std::size_t size) { return std::to_string(size / kib) + "k"; }

std::size_t aligned_young(std::size_t size) {
  return std::max(round_down(size, space_alignment), smallest_young);
}

std::size_t max_young_for(const Settings& settings, std::vector<std::string>& warnings) {
  const Options& options = settings.options;
  const std::size_t new_size = options.new_size.value_or(0);
  const bool keeps_new_size = options.new_size && settings.initial_heap == settings.max_heap;
  const std::size_t by_default = keeps_new_size ? new_size : settings.max_heap / (settings.new_ratio + 1);
  const std::size_t wanted = aligned_young(std::max(options.max_new_size.value_or(by_default), new_size));
  const std::size_t size = std::min(wanted, settings.max_heap - space_alignment);

  const auto warn = [&](const std::string& problem) {
    warnings.push_back(problem + ".  A new max generation size of " + in_kib(size) + " will be used.");
  };
  if (size < wanted) {
    warn("MaxNewSize (" + in_kib(wanted) + ") is equal to or greater than the entire heap (" +
         in_kib(settings.max_heap) + ")");
  } else if (options.max_new_size && new_size > *options.max_new_size) {
    warn("NewSize (" + in_kib(new_size) + ") is greater than the MaxNewSize (" +
         in_kib(*options.max_new_size) + ")");
  }
  return size;
}

std::size_t initial_young_for(const Settings& settings, std::vector<std::string>& warnings) {
  const std::size_t by_ratio = settings.initial_heap / (settings.new_ratio + 1);
  const std::size_t wanted =
      std::min(aligned_young(settings.options.new_size.value_or(by_ratio)), settings.max_young);
  if (wanted >= settings.initial_heap) {
    warnings.emplace_back("NewSize was set larger than initial heap size, will use initial heap size.");
    return settings.initial_heap - space_alignment;
  }
  // Old must not start above its own maximum.
  const std::size_t max_old = settings.max_heap - settings.max_young;
  return settings.initial_heap - std::min(settings.initial_heap - wanted, max_old);
}

// ---- Putting it together ----

// Past eight threads a collection is bound by memory, so each further CPU is worth less.
unsigned default_workers(std::size_t cpus) {
  const std::size_t workers = cpus <= 8 ? cpus : 8 + (std::min<std::size_t>(cpus, 8192) - 8) * 5 / 8;
  return static_cast<unsigned>(std::clamp<std::size_t>(workers, 1, most_workers));
}

Settings fit(Options valid_options, const os::Limits& machine) {
  Settings settings;
  settings.options = std::move(valid_options);
  const Options& options = settings.options;

  settings.new_ratio = options.new_ratio.value_or(default_new_ratio);
  settings.survivor_ratio = options.survivor_ratio.value_or(default_survivor_ratio);
  settings.max_tenuring_threshold = options.always_tenure ? 0 : options.max_tenuring_threshold;
  settings.workers = options.parallel_gc_threads.value_or(default_workers(machine.cpus));
  settings.initial_heap_is_explicit = options.initial_heap_size.has_value();
  settings.young_is_fixed = options.new_size || options.max_new_size || options.new_ratio;
  settings.survivor_is_fixed = options.survivor_ratio.has_value();

  size_heap(settings, machine);
  settings.max_young = max_young_for(settings, settings.warnings);
  settings.initial_young = initial_young_for(settings, settings.warnings);
  return settings;
}

}  // namespace

Settings resolve(Options options) {
  // -Xlog writes files, so a set-user-ID program must not take flags from its caller.
  const char* const environment = secure_getenv("TENURE_OPTIONS");
  options = overlay(std::move(options), environment ? environment : "");

  const bool needs_ram = !options.max_ram && !(options.initial_heap_size && options.max_heap_size);
  const os::Limits machine = os::process_limits({.memory = needs_ram, .cpus = !options.parallel_gc_threads});
  return fit(std::move(options), machine);
}

Settings resolve(Options options, std::string_view environment, const os::Limits& machine) {
  return fit(overlay(std::move(options), environment), machine);
}

}  // namespace tenure::internal
