#include "viewer/summary.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "hprof/chain_description.hpp"
#include "hprof/enums.hpp"
#include "hprof/holdings.hpp"
#include "io/text.hpp"
#include "viewer/collections.hpp"

namespace tenure::viewer {
namespace {

bool is_box(std::string_view class_name) {
  constexpr std::array<std::string_view, 10> boxes{"java.lang.Boolean",
                                                   "java.lang.Byte",
                                                   "java.lang.Character",
                                                   "java.lang.Short",
                                                   "java.lang.Integer",
                                                   "java.lang.Long",
                                                   "java.lang.Float",
                                                   "java.lang.Double",
                                                   "java.util.concurrent.atomic.AtomicInteger",
                                                   "java.util.concurrent.atomic.AtomicLong"};
  return std::ranges::find(boxes, class_name) != boxes.end();
}

// Empty unless the datum is a primitive, or an object that stands for one value.
std::optional<std::string> plain_value(const hprof::Dump& dump, const hprof::Datum& datum) {
  constexpr std::size_t longest_text = 100;
  const Node* node = std::get_if<Node>(&datum);
  if (!node) return datum == hprof::Datum() ? std::nullopt : std::optional(literal_of(datum));
  if (dump.shape_of(*node) != hprof::Shape::instance) return std::nullopt;
  if (const std::optional<std::string> text = dump.text_of(*node, longest_text)) return '"' + *text + '"';
  if (dump.is_a(*node, "java.lang.Enum")) return hprof::constant_name(dump, *node);
  if (!is_box(dump.class_of(*node).name)) return std::nullopt;
  for (const hprof::FieldDatum& field : dump.fields_of(*node)) {
    if (field.name == "value") return literal_of(field.datum);
  }
  return std::nullopt;
}

std::string plain_fields(const hprof::Dump& dump, Node node) {
  constexpr std::size_t most_fields = 4;
  std::vector<std::string> shown;
  for (const hprof::FieldDatum& field : dump.fields_of(node)) {
    const std::optional<std::string> value = plain_value(dump, field.datum);
    if (!value || field.name.starts_with("shadow$")) continue;
    shown.push_back(shown.size() < most_fields ? field.name + "=" + *value : "...");
    if (shown.size() > most_fields) break;
  }
  return shown.empty() ? "" : fmt::format("{{{}}}", fmt::join(shown, ", "));
}

}  // namespace

std::string summary_of(const hprof::Dump& dump, const hprof::Retention& retention, Node node) {
  if (dump.shape_of(node) == hprof::Shape::class_object) return "";
  if (const std::optional<std::string> value = plain_value(dump, node)) return *value;
  if (const std::optional<std::uint64_t> count = stated_count(dump, node))
    return io::readable_count(*count) + (*count == 1 ? " entry" : " entries");
  if (dump.is_a(node, "java.lang.Thread")) return '"' + hprof::thread_name(dump, node) + '"';
  if (dump.is_a(node, "java.lang.ThreadLocal") && retention.is_reachable(node))
    return "in " + hprof::holder_of(dump, retention, node);
  return plain_fields(dump, node);
}

bool is_plain_value(const hprof::Dump& dump, Node node) { return plain_value(dump, node).has_value(); }

std::string literal_of(const hprof::Datum& datum) {
  if (const auto* flag = std::get_if<bool>(&datum)) return fmt::to_string(*flag);
  if (const auto* integer = std::get_if<std::int64_t>(&datum)) return fmt::to_string(*integer);
  if (const auto* real = std::get_if<double>(&datum)) return fmt::to_string(*real);
  if (const auto* character = std::get_if<std::string>(&datum)) return "'" + *character + "'";
  return "null";
}

}  // namespace tenure::viewer
