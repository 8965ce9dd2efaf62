// What the compiler knows about a managed type, in the form that the collector needs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include <tenure/detail/layout.hpp>
#include <tenure/tracer.hpp>

namespace tenure {
struct Finalizable;
}  // namespace tenure

namespace tenure::detail {

// An object is a fixed part, followed by as many elements as its length says: see fast_paths.h.
struct TypeInfo {
  // The C interface's inline allocation reads these five as a tenure_type.
  std::uint64_t inline_header = 0;  // set by the heap; zero while allocation must take the slow path
  std::size_t size = 0;             // of the fixed part
  std::size_t element_size = 0;     // zero for a type of fixed size
  std::size_t length_offset = 0;
  std::size_t alignment = word_size;

  std::uint64_t listed_fields = 0;  // learned from the first instance: see barrier::expect_fields

  std::string_view name;
  void (*trace)(void* object, Tracer& tracer) = nullptr;
  void (*trace_elements)(void* object, std::size_t first, std::size_t last, Tracer& tracer) = nullptr;
  void (*destroy)(void* object) = nullptr;
  void (*finalize)(void* object) = nullptr;
  void (*find_roots)(const void* object, Tracer& tracer) = nullptr;  // null unless a list leads to one
  bool elements_are_slots = false;              // each is one Field, so `trace_elements` is not needed
  bool elements_may_have_virtual_base = false;  // which tracing finds by way of a half-built element
  bool counts_built = false;  // the word after the length says how many elements have been constructed

  // A type described at run time has no constructor, and may know its slots without `trace`.
  bool is_described = false;
  std::uint64_t known_slot_mask = 0;

  bool immovable = false;
  bool has_destructor = false;  // as `destroy`, which is not a constant under every sanitizer
  // A type with a base at another offset than zero is anchored. `rtti` tells, if the program has it.
  bool may_have_displaced_base = false;
  const std::type_info* rtti = nullptr;

  // For naming slots. Null for plain data and for a described type.
  const Shape* shape = nullptr;
  const Shape* element_shape = nullptr;

  std::uint32_t index = 0;  // set by the heap at the first allocation

  [[nodiscard]] constexpr bool has_length_in_header() const {
    return length_offset == TENURE_LENGTH_IN_HEADER;
  }
  [[nodiscard]] constexpr bool is_surely_anchored() const {
    return immovable || has_destructor || alignment > word_size;
  }
  [[nodiscard]] constexpr bool may_be_anchored() const {
    return is_surely_anchored() || may_have_displaced_base;
  }
};

template <class T>
concept OptsOutOfMoving = requires { requires T::tenure_immovable; };

// Adds what depends on C++'s rules for the class `T`, be it the object or each of its elements.
template <class T>
constexpr void describe_placement(TypeInfo& info) {
  static_assert(alignof(T) <= max_alignment, "A managed type can be aligned to 64 bytes at most.");
  info.alignment = std::max(info.alignment, alignof(T));
  if (OptsOutOfMoving<T>) info.immovable = true;
  info.has_destructor = !std::is_trivially_destructible_v<T>;
}

template <class T>
constexpr TypeInfo describe_class() {
  TypeInfo info;
  info.name = type_name<T>();
  info.size = sizeof(T);
  info.shape = shape_of<T>();
  describe_placement<T>(info);
  if constexpr (HoldsFields<T> || IsReference<T>) {
    info.trace = [](void* object, Tracer& tracer) {
      if constexpr (IsReference<T>) Access::trace_reference<Reference>(*static_cast<T*>(object), tracer);
      if constexpr (HoldsFields<T>) Tracing<T>::trace(*static_cast<T*>(object), tracer);
    };
  }
  if constexpr (HoldsRoots<T> && HoldsFields<T>) {  // it has a list
    info.find_roots = [](const void* object, Tracer& tracer) {
      RootPath<T>::follow(*static_cast<const T*>(object), tracer);
    };
  }
  if constexpr (std::is_base_of_v<Finalizable, T>) {
    static_assert(
        requires(T& object) { object.finalize(); }, "A Finalizable class needs a public `void finalize()`.");
    info.finalize = [](void* object) { static_cast<T*>(object)->finalize(); };
  }
  if constexpr (!std::is_trivially_destructible_v<T>) {
    // Qualified, since the type is exact and its destructor need not be virtual.
    info.destroy = [](void* object) { static_cast<T*>(object)->T::~T(); };
  }
  if constexpr (!std::is_standard_layout_v<T>) {
    info.may_have_displaced_base = true;
#ifdef __cpp_rtti
    info.rtti = &typeid(T);
#endif
  }
  return info;
}

// Each shared object has its own. It holds an index into one library's table of types, and the loader would
// share it even between plug-ins that have separate copies of the library.
template <class T>
[[gnu::visibility("hidden")]] constinit inline TypeInfo class_info = describe_class<T>();

}  // namespace tenure::detail
