#include "viewer/object_view.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "graph/bits.hpp"

namespace tenure::viewer {
namespace {

// Bytes are text if they hold no control character but white space.
std::optional<std::string> text_in(const hprof::Dump& dump, Node node) {
  constexpr std::size_t longest = 4096;
  std::optional<std::string> text = dump.text_of(node, longest);
  if (!text || dump.shape_of(node) == hprof::Shape::instance) return text;
  const auto is_control = [](unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); };
  return text->empty() || std::ranges::any_of(*text, is_control) ? std::nullopt : text;
}

class Views {
 public:
  Views(const hprof::Dump& dump, std::size_t most, Window window)
      : dump_(dump), most_(most), window_(window), viewed_(dump.graph().node_count()) {}

  std::vector<ObjectView> from(std::span<const Node> first) && {
    for (const Node node : first) add(node);
    for (std::size_t next = 0; next < views_.size() && views_.size() < most_; ++next)
      add_contents(ObjectView(views_[next]));
    find_referrers();
    return std::move(views_);
  }

 private:
  void add(const hprof::Datum& datum) {
    const Node* node = std::get_if<Node>(&datum);
    if (!node || views_.size() == most_ || viewed_.contains(*node)) return;
    viewed_.insert(*node);
    places_[*node] = views_.size();
    views_.push_back(
        {*node, text_in(dump_, *node), dump_.fields_of(*node), entries_of(dump_, *node, window_)});
  }

  // A collection's entries and a string's text make their fields uninteresting.
  void add_contents(const ObjectView& view) {
    if (view.entries) {
      for (const Entry& entry : view.entries->shown) {
        if (entry.key) add(*entry.key);
        add(entry.value);
      }
    } else if (!view.text) {
      for (const hprof::FieldDatum& field : view.fields) add(field.datum);
    }
  }

  // One pass over all the edges serves every view.
  void find_referrers() {
    std::vector<Node> latest(views_.size(), graph::no_node);
    dump_.graph().for_each_edge_into(viewed_, [&](Node from, Node to) {
      const std::size_t place = places_.at(to);
      if (std::exchange(latest[place], from) == from) return;
      if (views_[place].referrer_count++ < window_.most) views_[place].referrers.push_back(from);
    });
  }

  const hprof::Dump& dump_;
  std::size_t most_;
  Window window_;
  graph::Bits viewed_;
  std::unordered_map<Node, std::size_t> places_;
  std::vector<ObjectView> views_;
};

}  // namespace

std::vector<ObjectView> views_from(const hprof::Dump& dump, std::span<const Node> first, std::size_t most,
                                   Window window) {
  return Views(dump, most, window).from(first);
}

std::vector<hprof::Portion> retained_classes(const hprof::Dump& dump, const hprof::Retention& retention,
                                             Node node, std::size_t most) {
  hprof::Portions portions(dump);
  const std::size_t first = retention.position_of(node);
  for (std::size_t position = first, end = retention.end_at(first); position < end; ++position)
    portions.add(retention.node_at(position), retention.size_at(position));
  return std::move(portions).largest(most);
}

}  // namespace tenure::viewer
