#include "hprof/chain_description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "hprof/reference_name.hpp"

namespace tenure::hprof {
namespace {

constexpr std::size_t longest_period = 6;
constexpr std::size_t fewest_folded = 4;
constexpr std::size_t steps_at_each_end = 30;

// The positions to show: of a run of classes that repeats, its first period and its last object.
std::vector<std::size_t> unrepeated_positions(const Dump& dump, std::span<const Node> nodes) {
  const auto kind_at = [&](std::size_t i) {
    return std::pair(&dump.class_of(nodes[i]), dump.shape_of(nodes[i]) == Shape::class_object);
  };
  std::vector<std::size_t> shown;
  for (std::size_t i = 1; i < nodes.size();) {
    shown.push_back(i++);
    for (std::size_t period = 1; period <= longest_period && period < i; ++period) {
      std::size_t end = i;
      while (end < nodes.size() && kind_at(end) == kind_at(end - period)) ++end;
      if (end - i <= std::max(fewest_folded, period)) continue;
      i = end - 1;
      break;
    }
  }
  return shown;
}

bool starts_at_root_holder(const Dump& dump, const Chain& chain) {
  return chain.nodes.size() > 1 && is_root_holder(dump, chain.nodes.front());
}

std::string tenure_root_name(const Dump& dump, const Chain& chain) {
  if (starts_at_root_holder(dump, chain)) return reference_name(dump, chain.nodes[0], chain.nodes[1]);
  return std::string(is_stack_root(dump, *chain.root) ? stack_root_name : "");
}

}  // namespace

std::string thread_name(const Dump& dump, Node thread) {
  const std::optional<Node> name = dump.object_field(thread, "name", "java.lang.Thread");
  return name ? dump.text_of(*name).value_or("") : "";
}

ObjectDescription describe_object(const Dump& dump, Node node) {
  return {dump.id_of(node), dump.class_of(node).name, dump.shape_of(node) == Shape::class_object};
}

ChainDescription describe_chain(const Dump& dump, const Chain& chain, std::optional<Node> marked) {
  const auto nodes = std::span(chain.nodes).subspan(starts_at_root_holder(dump, chain) ? 1 : 0);
  std::vector<std::size_t> shown = unrepeated_positions(dump, nodes);
  if (shown.size() > 2 * steps_at_each_end) {
    shown.erase(shown.begin() + steps_at_each_end, shown.end() - steps_at_each_end);
  }
  if (const auto mark = std::find(nodes.begin() + 1, nodes.end(), marked); mark != nodes.end()) {
    const auto position = static_cast<std::size_t>(mark - nodes.begin());
    shown.insert(shown.end(), {std::max<std::size_t>(position - 1, 1), position});  // and its holder
    std::ranges::sort(shown);
    shown.erase(std::ranges::unique(shown).begin(), shown.end());
  }

  const Root& root = *chain.root;
  const std::string root_name = tenure_root_name(dump, chain);
  ChainDescription description{root_name.empty() ? name_of(root.kind) : "root",
                               root_name,
                               root.thread ? thread_name(dump, *root.thread) : "",
                               std::string(root.frame),
                               describe_object(dump, nodes.front()),
                               nodes.front() == marked,
                               {}};
  std::size_t previous = 0;
  for (const std::size_t i : shown) {
    Link link = dump.link(nodes[i - 1], nodes[i]);
    description.steps.push_back({i - previous - 1, link.kind, std::move(link.name),
                                 describe_object(dump, nodes[i]), nodes[i] == marked});
    previous = i;
  }
  return description;
}

std::string_view name_of(RootKind kind) {
  constexpr std::array names{
      "unknown",    "sticky_class", "monitor",           "jni_global",  "jni_local",
      "java_frame", "native_stack", "thread_block",      "thread",      "interned_string",
      "finalizing", "debugger",     "reference_cleanup", "vm_internal", "class_value"};
  static_assert(names.size() == static_cast<std::size_t>(RootKind::class_value) + 1);
  return names[static_cast<std::size_t>(kind)];
}

std::string id_text(std::uint64_t id) { return fmt::format("{:#x}", id); }

}  // namespace tenure::hprof
