#pragma once

#include <optional>
#include <string>

#include "hprof/dump.hpp"

namespace tenure::hprof {

// The name of an enum's constant, by the static that holds it: a stripped dump has lost the text of its
// `name`, and in an obfuscated one no mapping mends that.
inline std::optional<std::string> constant_name(const Dump& dump, Node constant) {
  for (const Class* type = &dump.class_of(constant); type && type->node != graph::no_node;
       type = type->super) {
    const Link link = dump.link(type->node, constant);
    if (link.kind == Link::Kind::static_field) return link.name;
  }
  const std::optional<Node> name = dump.object_field(constant, "name", "java.lang.Enum");
  return name ? dump.text_of(*name) : std::nullopt;
}

}  // namespace tenure::hprof
