// A shared object that uses Tenure is never unloaded. The heap points at its types' descriptions, trace
// functions and destructors for as long as any instance is left, dead or alive, and at its global Roots. If
// it holds the library too, threads run its code and will call it as they end.
//
// This file is built by itself, so that a fully static program does not link dlopen.
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include <tenure/detail/build_kind.h>

namespace {

// Empty for the program itself. dladdr would search the symbols too, and this runs for each source file.
const char* name_of_object_at(const void* address) {
  struct Search {
    std::uintptr_t address;
    const char* name;
  } search{reinterpret_cast<std::uintptr_t>(address), ""};
  const auto look = [](dl_phdr_info* object, std::size_t /*size*/, void* state) {
    Search& wanted = *static_cast<Search*>(state);
    const bool is_found =
        std::ranges::any_of(std::span(object->dlpi_phdr, object->dlpi_phnum), [&](const auto& segment) {
          return segment.p_type == PT_LOAD &&
                 wanted.address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz;
        });
    if (is_found) wanted.name = object->dlpi_name;
    return static_cast<int>(is_found);
  };
  ::dl_iterate_phdr(look, &search);
  return search.name;
}

}  // namespace

void tenure_keep_loaded(const void* address) {
  if (const char* const name = name_of_object_at(address); *name != '\0')
    ::dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
