// Class loaders that were stopped, or are copies of each other, as after a reload that left the old code
// alive.
#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "hprof/enums.hpp"
#include "io/text.hpp"
#include "leaks/rules/rules.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

struct Definitions {
  std::vector<std::string_view> names;
  std::vector<Node> classes;
};

// The loaders of the class path are never replaced, and XSLT gives all compiled stylesheets one name.
bool is_replaceable(const Heap& heap, Node loader) {
  const std::string& name = heap.dump.class_of(loader).name;
  return heap.retention.is_reachable(loader) && !name.starts_with("jdk.internal.loader.ClassLoaders$") &&
         !name.starts_with("sun.misc.Launcher$") && !name.ends_with("$TransletClassLoader");
}

// Generated classes are left out: each has a name of its own, or every loader may define the same one.
bool is_from_source(std::string_view name) {
  return !name.ends_with("[]") && name.find("0x") == std::string_view::npos &&
         name.find("$$Lambda") == std::string_view::npos && name.find("$Proxy") == std::string_view::npos &&
         !name.starts_with("sun.reflect.") && !name.starts_with("jdk.internal.");
}

std::map<Node, Definitions> definitions_by_loader(const Heap& heap) {
  std::map<Node, Definitions> loaders;
  for (const hprof::Class& type : heap.dump.classes()) {
    if (!type.loader || !is_replaceable(heap, *type.loader) || !is_from_source(type.name)) continue;
    Definitions& defined = loaders[*type.loader];
    defined.names.push_back(type.name);
    if (heap.retention.is_reachable(type.node)) defined.classes.push_back(type.node);
  }
  return loaders;
}

// A loader that is held through one of its classes does not dominate that class, but would go with it.
Leak loader_with_classes(const Heap& heap, Node loader, std::vector<Node> parts) {
  parts.push_back(loader);
  Leak leak{loader, loader, 0};
  for (const Node part : heap.outermost(std::move(parts)))
    leak.retained_size += heap.retention.retained_size(part);
  return leak;
}

// Jetty and most others close their loaders. Tomcat's has a state, or before version 8 a flag.
bool was_stopped(const Heap& heap, Node loader) {
  constexpr std::string_view tomcat = "org.apache.catalina.loader.WebappClassLoaderBase";
  const hprof::Dump& dump = heap.dump;
  if (const auto state = dump.object_field(loader, "state", tomcat)) {
    const std::optional<std::string> name = hprof::constant_name(dump, *state);
    return name == "STOPPED" || name == "DESTROYED";
  }
  if (dump.number_field(loader, "started", tomcat) == 0 ||
      dump.number_field(loader, "started", "org.apache.catalina.loader.WebappClassLoader") == 0)
    return true;
  const auto class_path = dump.object_field(loader, "ucp", "java.net.URLClassLoader");
  return class_path && is_set(heap, *class_path, "closed", dump.class_of(*class_path).name);
}

// Takes them out of `loaders`.
Finding stopped_loaders(const Heap& heap, std::map<Node, Definitions>& loaders) {
  std::vector<Leak> stopped;
  std::erase_if(loaders, [&](const auto& entry) {
    if (!was_stopped(heap, entry.first)) return false;
    stopped.push_back(loader_with_classes(heap, entry.first, entry.second.classes));
    return true;
  });
  return {
      .rule = "stopped_class_loader",
      .leaks = std::move(stopped),
      .describe = titled(heap, "Stopped class loader ",
                         "It was stopped or closed, but is still strongly reachable, with all its classes "
                         "and their statics."),
      .outranks_holders = true};
}

// A copy shares most of its names with other loaders; plug-ins that bundle the same library share only some.
// Copies are filed under the first name that they share.
std::map<std::string_view, std::vector<Leak>> copies_by_name(const Heap& heap,
                                                             std::map<Node, Definitions> loaders) {
  std::unordered_map<std::string_view, std::size_t> definers;
  for (const auto& [loader, defined] : loaders)
    for (const std::string_view name : defined.names) ++definers[name];

  std::map<std::string_view, std::vector<Leak>> copies;
  for (auto& [loader, defined] : loaders) {
    const std::size_t unique =
        std::erase_if(defined.names, [&](std::string_view name) { return definers[name] == 1; });
    if (defined.names.size() > 3 * unique)
      copies[std::ranges::min(defined.names)].push_back(
          loader_with_classes(heap, loader, std::move(defined.classes)));
  }
  return copies;
}

// Whoever runs the current copy holds the loader itself. An old one is held by way of its classes
// or as a thread's context.
bool looks_abandoned(const Heap& heap, Node loader) {
  const auto holder = heap.retention.previous_on_chain(loader);
  if (!holder) return false;
  return heap.is_class(*holder) ? heap.dump.class_of(*holder).loader == loader
                                : heap.dump.is_a(*holder, "java.lang.Thread");
}

}  // namespace

Findings class_loaders(const Heap& heap) {
  std::map<Node, Definitions> loaders = definitions_by_loader(heap);
  Findings findings{stopped_loaders(heap, loaders)};
  for (auto& [name, copies] : copies_by_name(heap, std::move(loaders))) {
    if (copies.size() < 2) continue;
    const auto abandoned =
        std::ranges::find_if(copies, [&](const Leak& copy) { return looks_abandoned(heap, copy.object); });
    const Leak example = abandoned == copies.end() ? copies[copies.size() / 2] : *abandoned;
    const std::string reason = fmt::format(
        "{} live loaders define the same classes, such as {}. An old copy keeps all its classes and their "
        "statics.",
        io::readable_count(copies.size()), name);
    findings.push_back({.rule = "class_loader",
                        .leaks = std::move(copies),
                        .describe =
                            [&heap, reason](const Leak& leak) {
                              return Wording{"Duplicated class loader " + heap.name_of(leak.object), reason};
                            },
                        .example = example});
  }
  return findings;
}

}  // namespace tenure::leaks
