#include <unistd.h>

#include <exception>
#include <filesystem>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>

#include <tenure/leaks.hpp>
#include <tenure/threads.hpp>

#include "inspect/heap_dump.hpp"
#include "leaks/out_of_memory_dump.hpp"
#include "lifecycle/pause.hpp"
#include "os/global_symbols.hpp"
#include "os/report.hpp"
#include "os/whole_file.hpp"

namespace tenure {
namespace internal {
namespace {

// A stopped thread may hold the loader's lock, so this takes a pause of its own, ahead of the dump's.
GlobalNames name_global_roots() {
  os::MappedVector<Address> slots;
  {
    const RuntimeCall call;
    const WorldLock lock(call);
    const Standstill standstill(call, lock);
    for (const RootKind kind : {RootKind::strong, RootKind::pinning})
      RootSet::get().for_each_cell(kind, CollectionKind::full,
                                   [&](Slot slot) { slots.push_back(slot.address()); });
  }
  os::GlobalSymbols symbols;
  GlobalNames names;
  for (const Address slot : slots) {
    if (std::optional<std::string> name = symbols.name_of(slot)) names.emplace(slot, std::move(*name));
  }
  return names;
}

// False if the system refuses the memory.
bool collect_and_write(const GlobalNames& globals, HprofOutput& output) {
  const RuntimeCall call;
  const WorldLock lock(call);
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr) throw std::logic_error("tenure::dump_heap: the heap has ended");
  Pause pause(*runtime, call, lock);
  pause.collect(requested_full);
  const HeapGraph graph = graph_of(*runtime);
  if (graph.is_complete()) write_heap_dump(graph, globals, output);
  return graph.is_complete();
}

// Inside a BlockingScope, so that a slow disk holds up no collection but the dump's own.
void dump_to(const std::filesystem::path& path, os::WholeFile::IfExists if_exists) {
  os::WholeFile file(path, if_exists, "cannot write a heap dump");
  HprofOutput output(file);
  if (!collect_and_write(name_global_roots(), output)) throw std::bad_alloc();
  file.commit();
}

std::filesystem::path automatic_dump_path(std::string setting) {
  const std::string process = std::to_string(::getpid());
  if (const std::size_t place = setting.find("%p"); place != std::string::npos)
    setting.replace(place, 2, process);
  const std::filesystem::path path = setting;
  return !path.has_filename() || is_directory(path) ? path / ("tenure_pid" + process + ".hprof") : path;
}

}  // namespace

// Other threads that run out meanwhile wait, lest their exceptions end the process first.
void dump_on_out_of_memory(Runtime& runtime, const char* failure) {
  const Options& options = runtime.settings.options;
  if (!options.heap_dump_on_out_of_memory_error) return;
  const BlockingScope blocking;
  std::call_once(runtime.out_of_memory_dump, [&] {
    try {
      const std::filesystem::path path = automatic_dump_path(options.heap_dump_path);
      os::warn("OutOfMemory: %s. Dumping heap to %s ...", failure, path.c_str());
      dump_to(path, os::WholeFile::IfExists::fail);
      os::warn("Heap dump file created");
    } catch (const std::exception& error) {
      os::warn("%s", error.what());
    }
  });
}

}  // namespace internal

void dump_heap(std::string_view file) {
  internal::Runtime::current_or_default();
  const BlockingScope blocking;
  internal::dump_to(file, os::WholeFile::IfExists::replace);
}

}  // namespace tenure
