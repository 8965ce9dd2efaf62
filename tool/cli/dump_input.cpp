#include "cli/dump_input.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "graph/store.hpp"
#include "io/text.hpp"

namespace tenure::cli {
namespace {

// As the XDG Base Directory Specification has it. Empty for a user without a home.
std::filesystem::path index_folder() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::filesystem::path(value && *value == '/' ? value : "");
  };
  if (const auto cache = folder_in("XDG_CACHE_HOME"); !cache.empty()) return cache / "tenure";
  const auto home = folder_in("HOME");
  return home.empty() ? home : home / ".cache" / "tenure";
}

}  // namespace

DumpArgument earlier_dump(DumpArgument earlier, const DumpArgument& later) {
  if (!earlier.mapping) earlier.mapping = later.mapping;
  earlier.keeps_no_index = later.keeps_no_index;
  return earlier;
}

OpenDump::OpenDump(const DumpArgument& argument)
    : file(argument.file),
      dump(argument.file, argument.number,
           argument.mapping ? hprof::Mapping(*argument.mapping) : hprof::Mapping(),
           argument.keeps_no_index ? "" : index_folder()) {
  for (const std::string& warning : dump.warnings()) print_warning(file + ": " + warning);
}

// Only now, since the index is published while the command works.
OpenDump::~OpenDump() {
  if (const std::optional<std::string> failure = dump.store().failure())
    print_warning(fmt::format("no index of {} is kept: {}", file, *failure));
}

io::Json OpenDump::json() const {
  return {{"file", file}, {"partial", dump.is_partial()}, {"warnings", dump.warnings()}};
}

std::string OpenDump::title() const { return io::printable(file) + (dump.is_partial() ? " (partial)" : ""); }

void print_warning(std::string_view text) {
  std::fprintf(stderr, "tenure: warning: %s\n", io::printable(text).c_str());
}

void print_remainder(std::size_t count, std::size_t top, std::string_view things) {
  if (count > top)
    fmt::print("\nMore {}: {} (--top N shows them).\n", things, io::readable_count(count - top));
}

}  // namespace tenure::cli
