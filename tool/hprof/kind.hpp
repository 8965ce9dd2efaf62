#pragma once

#include <compare>
#include <cstdint>

namespace tenure::hprof {

enum class Shape : std::uint8_t { instance, object_array, primitive_array, class_object };

// An object's class and shape in one number. It is equal for the instances of one class, and different for
// the class itself.
struct Kind {
  static constexpr std::uint32_t shapes = 4;

  static Kind of(std::uint32_t class_index, Shape shape) {
    return {(class_index * shapes) + static_cast<std::uint32_t>(shape)};
  }
  [[nodiscard]] std::uint32_t class_index() const { return number / shapes; }
  [[nodiscard]] Shape shape() const { return static_cast<Shape>(number % shapes); }
  auto operator<=>(const Kind&) const = default;

  std::uint32_t number;
};

}  // namespace tenure::hprof
