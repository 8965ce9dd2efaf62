// What a reference is called in the language of the program that was dumped.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "hprof/dump.hpp"

namespace tenure::hprof {

// "static app.Bus.listeners", "Field app::Bus::listeners", "Root app::bus"
std::string reference_name(const Dump& dump, Node holder, Node target);

// The same without an address, so that the Roots of one native container have one name.
std::string like_references_name(const Dump& dump, Node holder, Node target);

// Numbers those names from 0, and spells each only once.
class ReferenceNames {
 public:
  explicit ReferenceNames(const Dump& dump) : dump_(dump) {}

  std::uint32_t number_of(Node holder, Node target);
  std::uint32_t number_of(const std::string& name);
  [[nodiscard]] const std::string& operator[](std::uint32_t number) const { return names_[number]; }
  [[nodiscard]] const std::vector<std::string>& all() const { return names_; }

 private:
  const Dump& dump_;
  std::map<std::tuple<std::uint32_t, const Class*, std::string>, std::uint32_t> by_link_;
  std::map<std::string, std::uint32_t> by_name_;
  std::vector<std::string> names_;
};

// Tenure writes the Roots on stacks as Java's frame roots, and all others as statics of stand-in classes.
bool is_root_holder(const Dump& dump, Node node);
bool is_stack_root(const Dump& dump, const Root& root);
inline constexpr std::string_view stack_root_name = "a Root on a stack";

}  // namespace tenure::hprof
