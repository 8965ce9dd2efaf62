#include "hprof/reference_name.hpp"

#include <fmt/core.h>

#include "hprof/class_role.hpp"

namespace tenure::hprof {

std::string reference_name(const Dump& dump, Node holder, Node target) {
  const Link link = dump.link(holder, target);
  const std::string& owner = (link.declarer ? *link.declarer : dump.class_of(holder)).name;
  if (link.kind == Link::Kind::element) return owner + link.name;
  if (is_root_holder(dump, holder)) {
    if (owner.ends_with("::Global")) return "Root " + link.name;
    return owner.ends_with("::RootSource") ? fmt::format("the RootSource '{}'", link.name) : link.name;
  }
  if (dump.producer() == Producer::tenure) return fmt::format("Field {}::{}", owner, link.name);
  return fmt::format("{}{}.{}", link.kind == Link::Kind::static_field ? "static " : "", owner, link.name);
}

std::string like_references_name(const Dump& dump, Node holder, Node target) {
  const std::string name = reference_name(dump, holder, target);
  return name.substr(0, is_root_holder(dump, holder) ? name.find(" at 0x") : name.size());
}

std::uint32_t ReferenceNames::number_of(Node holder, Node target) {
  Link link = dump_.link(holder, target);
  const auto [entry, is_new] =
      by_link_.try_emplace({dump_.kind_of(holder).number, link.declarer, std::move(link.name)});
  if (is_new) entry->second = number_of(like_references_name(dump_, holder, target));
  return entry->second;
}

std::uint32_t ReferenceNames::number_of(const std::string& name) {
  const auto [entry, is_new] = by_name_.try_emplace(name, names_.size());
  if (is_new) names_.push_back(name);
  return entry->second;
}

bool is_root_holder(const Dump& dump, Node node) {
  return dump.producer() == Producer::tenure &&
         role_of(dump.class_of(node).name, Producer::tenure) == ClassRole::root_holder;
}

bool is_stack_root(const Dump& dump, const Root& root) {
  return dump.producer() == Producer::tenure && root.kind == RootKind::java_frame;
}

}  // namespace tenure::hprof
