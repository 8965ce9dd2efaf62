#include "cli/targets.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/core.h>

#include "hprof/chain_description.hpp"
#include "hprof/histogram.hpp"
#include "io/input_error.hpp"
#include "io/text.hpp"

namespace tenure::cli {
namespace {

std::optional<std::string> class_called(const hprof::Dump& dump, const std::string& name) {
  if (name == hprof::class_of_classes || !dump.classes_named(name).empty() ||
      !dump.instances_of(name).empty())
    return name;
  std::set<std::string_view> matches;
  for (const hprof::Class& type : dump.classes()) {
    const std::string_view full = type.name;
    if (!full.ends_with(name)) continue;
    if (std::string_view(".$:").find(full[full.size() - name.size() - 1]) != std::string_view::npos)
      matches.insert(full);
  }
  if (matches.empty()) return std::nullopt;
  if (matches.size() == 1) return std::string(*matches.begin());
  std::string message = name + " could be any of:";
  for (const std::string_view match : matches) message += "\n  " + io::printable(match);
  throw io::InputError(message);
}

std::optional<hprof::Node> start_called(const hprof::Dump& dump, const std::string& name) {
  for (const hprof::Class* roots : dump.classes_named("tenure::roots::Global")) {
    if (const std::optional<hprof::Node> object = dump.object_field(roots->node, name)) return object;
  }
  const std::optional<std::string> full = class_called(dump, name);
  if (!full) return std::nullopt;
  const std::vector<const hprof::Class*> types = dump.classes_named(*full);
  if (types.size() <= 1) return types.empty() ? std::nullopt : std::optional(types.front()->node);
  std::string message = fmt::format("several loaders define {}, so start from one of these ids:", *full);
  for (const hprof::Class* type : types) message += "\n  " + hprof::id_text(dump.id_of(type->node));
  throw io::InputError(message);
}

// `path` is empty or starts with a dot. The names of Tenure's fields may have dots of their own.
hprof::Node follow(const hprof::Dump& dump, hprof::Node node, std::string_view path) {
  while (!path.empty()) {
    path.remove_prefix(1);
    std::string_view name = path;
    while (!dump.has_field(node, name) && name.find('.') != std::string_view::npos)
      name = name.substr(0, name.rfind('.'));
    const std::optional<hprof::Node> next = dump.object_field(node, name);
    if (!next) {
      throw io::InputError(fmt::format("{} has no {} {}", dump.class_of(node).name,
                                       dump.has_field(node, name) ? "object in its field" : "field", name));
    }
    node = *next;
    path.remove_prefix(name.size());
  }
  return node;
}

}  // namespace

std::optional<hprof::Node> object_with_id(const hprof::Dump& dump, const std::string& text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return std::nullopt;
  std::uint64_t id = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), id, 16);
  if (error != std::errc() || end != text.data() + text.size())
    throw io::InputError(fmt::format("{} is not an id: it needs up to 16 hexadecimal digits", text));
  const std::optional<hprof::Node> node = dump.find(id);
  if (!node) throw io::InputError("the dump has no object with the id " + text);
  return node;
}

std::string full_class_name(const hprof::Dump& dump, const std::string& name) {
  const std::optional<std::string> full = class_called(dump, name);
  if (!full) throw io::InputError("the dump has no class named " + name);
  return *full;
}

hprof::Node object_at(const hprof::Dump& dump, const std::string& path) {
  const std::size_t dot = std::min(path.find('.'), path.size());
  if (const auto object = object_with_id(dump, path.substr(0, dot)))
    return follow(dump, *object, path.substr(dot));
  for (std::size_t end = path.size(); end != std::string::npos && end > 0; end = path.rfind('.', end - 1)) {
    if (const auto start = start_called(dump, path.substr(0, end)))
      return follow(dump, *start, path.substr(end));
  }
  throw io::InputError("the dump has no class that starts " + path);
}

}  // namespace tenure::cli
