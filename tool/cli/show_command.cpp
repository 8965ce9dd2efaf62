#include "cli/show_command.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/chain_output.hpp"
#include "cli/object_json.hpp"
#include "cli/targets.hpp"
#include "hprof/reference_name.hpp"
#include "io/text.hpp"
#include "viewer/summary.hpp"

namespace tenure::cli {
namespace {

constexpr std::size_t most_retained_classes = 8;

class Showing {
 public:
  Showing(const OpenDump& input, hprof::Node object, viewer::Window window)
      : input_(input),
        dump_(input.dump),
        window_(window),
        view_(viewer::views_from(dump_, {&object, 1}, 1, window).front()) {
    if (const std::optional<hprof::Chain> chain = input.retention.chain_to(object)) {
      chain_ = hprof::describe_chain(dump_, *chain);
      retained_ = viewer::retained_classes(dump_, input.retention, object, most_retained_classes);
    }
    if (dump_.shape_of(object) == hprof::Shape::class_object) find_instances(dump_.class_of(object).name);
  }

  [[nodiscard]] io::Json json() const {
    io::Json json = input_.json();
    json.update(view_json(input_, view_));
    json["instance_count"] = instance_count_;
    json["instances"] = io::Json::array();
    for (const hprof::Node instance : instances_)
      json["instances"].push_back(sized_object_json(input_, instance));
    json["retained_classes"] = portions_json(dump_, retained_);
    json["chain"] = chain_ ? chain_json(*chain_) : io::Json();
    return json;
  }

  void print() const {
    const hprof::Node object = view_.object;
    fmt::print("{} in {}: {}, ", object_text(hprof::describe_object(dump_, object)), input_.title(),
               io::readable_size(dump_.size_of(object)));
    fmt::print("{}.\n", chain_ ? "retaining " + io::readable_size(input_.retention.retained_size(object))
                               : "not strongly reachable");
    if (view_.text) fmt::print("\nText:\n  \"{}\"\n", io::printable(*view_.text));
    if (view_.entries) print_entries(*view_.entries);
    print_fields();
    if (instance_count_ > 0)
      fmt::print("\nThe largest of {} instances:\n", io::readable_count(instance_count_));
    for (const hprof::Node instance : instances_) fmt::print("  {}\n", datum_text(instance));
    if (const std::vector<std::string> stack = dump_.stack_of(object); !stack.empty())
      fmt::print("\nStack:\n{}", stack_text(stack, "  "));
    if (retained_.size() > 1) fmt::print("\nIt retains:\n{}", portions_text(dump_, retained_));
    print_holders();
  }

 private:
  void find_instances(const std::string& class_name) {
    const std::vector<hprof::Node> all = dump_.instances_of(class_name);
    instance_count_ = all.size();
    instances_.resize(std::min<std::size_t>(all.size(), window_.most));
    const auto size_of = [&](hprof::Node node) { return input_.retention.retained_size(node); };
    std::ranges::partial_sort_copy(all, instances_, std::greater(), size_of, size_of);
  }

  // A key is best known by its value alone.
  [[nodiscard]] std::string datum_text(const hprof::Datum& datum, bool is_key = false) const {
    const auto* node = std::get_if<hprof::Node>(&datum);
    if (!node) return io::printable(viewer::literal_of(datum));
    std::string summary = io::printable(viewer::summary_of(dump_, input_.retention, *node));
    if (is_key && viewer::is_plain_value(dump_, *node)) return summary;
    std::string text = object_text(hprof::describe_object(dump_, *node));
    if (!summary.empty()) text += " " + summary;
    if (is_key || !input_.retention.is_reachable(*node)) return text;
    return fmt::format("{} ({})", text, io::readable_size(input_.retention.retained_size(*node)));
  }

  void print_entries(const viewer::Entries& entries) const {
    fmt::print("\nEntries: {}\n", io::readable_count(entries.count));
    std::uint64_t index = window_.skip;
    for (const viewer::Entry& entry : entries.shown) {
      fmt::print("  {} {}\n", entry.key ? datum_text(*entry.key, true) + " ->" : fmt::format("[{}]", index),
                 datum_text(entry.value));
      ++index;
    }
    if (index < entries.count)
      fmt::print("  ... {} more (--top N and --skip N show them)\n",
                 io::readable_count(entries.count - index));
  }

  void print_fields() const {
    const hprof::Class* declarer = nullptr;
    for (const hprof::FieldDatum& field : view_.fields) {
      if (std::exchange(declarer, field.declarer) != field.declarer) {
        const bool is_class = dump_.shape_of(view_.object) == hprof::Shape::class_object;
        fmt::print("\n{} of {}:\n", is_class ? "Statics" : "Fields", io::printable(declarer->name));
      }
      fmt::print("  {} = {}\n", io::printable(field.name), datum_text(field.datum));
    }
  }

  void print_holders() const {
    if (view_.referrer_count > 0) fmt::print("\nReferrers: {}\n", io::readable_count(view_.referrer_count));
    for (const hprof::Node referrer : view_.referrers) {
      fmt::print("  {} of {}\n", io::printable(hprof::reference_name(dump_, referrer, view_.object)),
                 hprof::id_text(dump_.id_of(referrer)));
    }
    if (chain_) fmt::print("\nKept alive by:\n{}", chain_text(*chain_, "  "));
  }

  const OpenDump& input_;
  const hprof::Dump& dump_;
  viewer::Window window_;
  viewer::ObjectView view_;
  std::optional<hprof::ChainDescription> chain_;
  std::vector<hprof::Portion> retained_;
  std::size_t instance_count_ = 0;  // of a class
  std::vector<hprof::Node> instances_;
};

}  // namespace

ExitStatus run_show(const ShowArguments& arguments) {
  const OpenDump input(arguments.dump);
  const Showing showing(input, object_at(input.dump, arguments.target), {arguments.skip, arguments.top});
  if (arguments.json) {
    io::print_json(showing.json());
  } else {
    showing.print();
  }
  return ExitStatus::analysed;
}

}  // namespace tenure::cli
