#include "cli/why_command.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/chain_output.hpp"
#include "cli/targets.hpp"
#include "hprof/histogram.hpp"
#include "hprof/holdings.hpp"
#include "hprof/reference_name.hpp"
#include "io/text.hpp"

namespace tenure::cli {
namespace {

struct Subject {
  std::string name;
  std::vector<hprof::Node> objects;
};

Subject find_subject(const hprof::Dump& dump, const std::string& target) {
  if (const std::optional<hprof::Node> node = object_with_id(dump, target))
    return {hprof::id_text(dump.id_of(*node)), {*node}};
  const std::string name = full_class_name(dump, target);
  std::vector<hprof::Node> objects = dump.instances_of(name);
  if (name == hprof::class_of_classes) {
    for (const hprof::Class& type : dump.classes()) objects.push_back(type.node);
  }
  return {name, std::move(objects)};
}

class Explanation {
 public:
  Explanation(const OpenDump& input, const std::string& target)
      : dump_(input.dump),
        retention_(input.retention),
        subject_(find_subject(dump_, target)),
        holdings_(hprof::holdings_of(dump_, retention_, subject_.objects)) {}

  [[nodiscard]] io::Json json(io::Json json) const {
    json["target"] = subject_.name;
    json["count"] = subject_.objects.size();
    json["reachable_count"] = reachable_count();
    io::Json& holders = json["holders"] = io::Json::array();
    for (const hprof::Holding& holding : holdings_) {
      holders.push_back({{"holder", holding.holder},
                         {"count", holding.objects.size()},
                         {"retained_size", holding.retained_size},
                         {"largest", largest_json(holding.objects.front())},
                         {"chain", chain_json(chain_to(holding.objects.front()))},
                         {"ids", ids_json(holding.objects, true)}});
    }
    json["unreachable_ids"] = ids_json(subject_.objects, false);
    return json;
  }

  void print(std::string_view title, std::size_t top) const {
    const std::size_t count = subject_.objects.size();
    fmt::print("{} in {}: {}, {} strongly reachable.\n", io::printable(subject_.name), title,
               objects_text(count), io::readable_count(reachable_count()));
    if (count > 0 && holdings_.empty()) fmt::print("No strong chain leads there from a root.\n");
    for (const hprof::Holding& holding : std::span(holdings_).first(std::min(top, holdings_.size()))) {
      const hprof::Node largest = holding.objects.front();
      fmt::print("\n{} holds {}, retaining {}.", io::printable(holding.holder),
                 objects_text(holding.objects.size()), io::readable_size(holding.retained_size));
      if (holding.objects.size() > 1) {
        fmt::print(" The largest retains {}:", io::readable_size(retention_.retained_size(largest)));
      }
      const std::optional<std::string> text = text_of(largest);
      fmt::print("\n{}", chain_text(chain_to(largest), "  "));
      if (text) fmt::print("    = \"{}\"\n", io::printable(*text));
    }
    print_remainder(holdings_.size(), top, "holders");
  }

 private:
  static std::string objects_text(std::size_t count) {
    return io::readable_count(count) + (count == 1 ? " object" : " objects");
  }

  [[nodiscard]] std::size_t reachable_count() const {
    std::size_t count = 0;
    for (const hprof::Holding& holding : holdings_) count += holding.objects.size();
    return count;
  }

  [[nodiscard]] hprof::ChainDescription chain_to(hprof::Node node) const {
    return hprof::describe_chain(dump_, retention_.chain_to(node).value_or(hprof::Chain{}));
  }

  // A bare array of bytes is seldom text.
  [[nodiscard]] std::optional<std::string> text_of(hprof::Node node) const {
    return dump_.shape_of(node) == hprof::Shape::instance ? dump_.text_of(node) : std::nullopt;
  }

  [[nodiscard]] io::Json largest_json(hprof::Node node) const {
    io::Json json = object_json(hprof::describe_object(dump_, node));
    json["shallow_size"] = dump_.size_of(node);
    json["retained_size"] = retention_.retained_size(node);
    json["retained_count"] = retention_.retained_count(node);
    const std::optional<hprof::Node> dominator = retention_.dominator(node);
    json["dominator"] = dominator && !hprof::is_root_holder(dump_, *dominator)
                            ? object_json(hprof::describe_object(dump_, *dominator))
                            : io::Json();
    if (const std::optional<std::string> text = text_of(node)) json["text"] = *text;
    return json;
  }

  [[nodiscard]] io::Json ids_json(std::span<const hprof::Node> nodes, bool reachable) const {
    io::Json ids = io::Json::array();
    for (const hprof::Node node : nodes) {
      if (retention_.is_reachable(node) == reachable) ids.push_back(hprof::id_text(dump_.id_of(node)));
    }
    return ids;
  }

  const hprof::Dump& dump_;
  const hprof::Retention& retention_;
  Subject subject_;
  std::vector<hprof::Holding> holdings_;
};

}  // namespace

ExitStatus run_why(const WhyArguments& arguments) {
  const OpenDump input(arguments.dump);
  const Explanation explanation(input, arguments.target);
  if (arguments.json) {
    io::print_json(explanation.json(input.json()));
  } else {
    explanation.print(input.title(), arguments.top);
  }
  return ExitStatus::analysed;
}

}  // namespace tenure::cli
