#include "cli/chain_output.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "io/text.hpp"

namespace tenure::cli {
namespace {

std::string root_text(const hprof::ChainDescription& chain) {
  if (!chain.root_name.empty()) return io::printable(chain.root_name);
  std::string text(chain.root_kind);
  std::ranges::replace(text, '_', ' ');
  if (!chain.thread.empty()) {
    if (chain.root_kind != name_of(hprof::RootKind::thread)) text += " of thread";
    text += fmt::format(" \"{}\"", chain.thread);
  }
  if (!chain.frame.empty()) text += " at " + chain.frame;
  return io::printable(text);
}

std::string reference_text(const hprof::ChainDescription::Step& step) {
  const std::string name = io::printable(step.reference);
  if (step.kind == hprof::Link::Kind::static_field) return "static " + name;
  return step.kind == hprof::Link::Kind::field ? "." + name : name;
}

}  // namespace

std::string object_text(const hprof::ObjectDescription& object) {
  return fmt::format("{}{} {}", object.is_class ? "class " : "", io::printable(object.class_name),
                     hprof::id_text(object.id));
}

std::string chain_text(const hprof::ChainDescription& chain, std::string_view indent, std::string_view mark) {
  std::string text = fmt::format("{}root ({}): {}{}\n", indent, root_text(chain), object_text(chain.root),
                                 chain.is_root_marked ? mark : "");
  for (const hprof::ChainDescription::Step& step : chain.steps) {
    if (step.skipped > 0)
      text += fmt::format("{}  ... {} more ...\n", indent, io::readable_count(step.skipped));
    text += fmt::format("{}  {} -> {}{}\n", indent, reference_text(step), object_text(step.object),
                        step.is_marked ? mark : "");
  }
  return text;
}

std::string stack_text(std::span<const std::string> stack, std::string_view indent) {
  constexpr std::size_t at_each_end = 25;
  std::string text;
  for (std::size_t depth = 0; depth < stack.size(); ++depth) {
    if (depth == at_each_end && stack.size() > (2 * at_each_end) + 1) {
      text +=
          fmt::format("{}... {} more ...\n", indent, io::readable_count(stack.size() - (2 * at_each_end)));
      depth = stack.size() - at_each_end;
    }
    text += fmt::format("{}{}\n", indent, io::printable(stack[depth]));
  }
  return text;
}

std::string portions_text(const hprof::Dump& dump, std::span<const hprof::Portion> portions) {
  std::string text;
  for (const hprof::Portion& portion : portions) {
    text += fmt::format("{:>12}  {}", io::readable_size(portion.size),
                        object_text(hprof::describe_object(dump, portion.largest)));
    text += portion.count > 1 ? fmt::format(" and {} more\n", io::readable_count(portion.count - 1)) : "\n";
  }
  return text;
}

io::Json text_or_null(const std::string& text) { return text.empty() ? io::Json() : io::Json(text); }

io::Json object_json(const hprof::ObjectDescription& object) {
  return {{"id", hprof::id_text(object.id)}, {"class", object.class_name}, {"is_class", object.is_class}};
}

io::Json chain_json(const hprof::ChainDescription& chain) {
  constexpr std::array kinds{"field", "static_field", "element", "implicit"};
  io::Json steps = io::Json::array();
  for (const hprof::ChainDescription::Step& step : chain.steps) {
    steps.push_back({{"skipped_before", step.skipped},
                     {"kind", kinds[static_cast<std::size_t>(step.kind)]},
                     {"reference", step.reference},
                     {"object", object_json(step.object)}});
  }
  const io::Json root{{"kind", chain.root_kind},
                      {"name", text_or_null(chain.root_name)},
                      {"thread", text_or_null(chain.thread)},
                      {"frame", text_or_null(chain.frame)},
                      {"object", object_json(chain.root)}};
  return {{"root", root}, {"steps", std::move(steps)}};
}

}  // namespace tenure::cli
