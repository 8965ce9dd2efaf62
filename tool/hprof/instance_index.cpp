#include "hprof/instance_index.hpp"

#include <algorithm>
#include <mutex>

#include "graph/parallel.hpp"

namespace tenure::hprof {
namespace {

Shape shape_with(Tag tag) {
  switch (tag) {
    case Tag::instance:
      return Shape::instance;
    case Tag::object_array:
      return Shape::object_array;
    case Tag::class_dump:
      return Shape::class_object;
    default:
      return Shape::primitive_array;
  }
}

}  // namespace

InstanceIndex::InstanceIndex(const ObjectIndex& objects, const ClassTable& classes, graph::Store& store)
    : classes_(classes) {
  store.provide("kinds", [&] { build(objects); }, kinds_, presences_);
}

void InstanceIndex::build(const ObjectIndex& objects) {
  kinds_ = graph::Buffer<Kind>(objects.size());
  std::vector<Presence> all;
  std::mutex adding;
  graph::in_parallel_runs(objects.size(), [&](std::size_t begin, std::size_t end) {
    std::vector<Presence> found;
    std::vector<Node> latest_blocks(classes_.all().size(), graph::no_node);
    for (auto node = static_cast<Node>(begin); node < end; ++node) {
      objects.prefetch_ahead_of(node);
      const Object object = objects[node];
      const std::uint32_t index = classes_.of(object).index;
      kinds_[node] = Kind::of(index, shape_with(object.tag));
      const Node block = node - (node % block_size);
      if (std::exchange(latest_blocks[index], block) != block) found.push_back({index, block});
    }
    const std::lock_guard lock(adding);
    all.insert(all.end(), found.begin(), found.end());
  });
  std::ranges::sort(all);
  presences_ = graph::Buffer<Presence>(all.size());
  std::ranges::copy(all, presences_.begin());
}

std::vector<Node> InstanceIndex::instances_of(std::string_view class_name) const {
  if (classes_.named(class_name).empty()) return {};
  std::vector<bool> is_wanted(classes_.all().size());
  std::vector<Node> blocks;
  for (const Class* type : classes_.supers_first()) {
    if (type->name != class_name && (type->super == nullptr || !is_wanted[type->super->index])) continue;
    is_wanted[type->index] = true;
    for (const Presence& presence :
         std::ranges::equal_range(presences_, type->index, {}, &Presence::class_index))
      blocks.push_back(presence.block);
  }
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());

  std::vector<Node> instances;
  for (const Node first : blocks) {
    for (Node node = first; node < first + block_size && node < kinds_.size(); ++node) {
      if (is_wanted[kinds_[node].class_index()] && kinds_[node].shape() != Shape::class_object)
        instances.push_back(node);
    }
  }
  return instances;
}

}  // namespace tenure::hprof
