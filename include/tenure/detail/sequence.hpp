// What Array, String and a Vector's store share: an object whose first word is its length, followed by
// that many elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/type_info.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>

namespace tenure::detail {

// What stands for a T outside the heap.
template <class T>
struct OutsideHeap {
  using type = T;
};
template <class T>
struct OutsideHeap<Field<T>> {
  using type = Root<T>;
};

// A braced list of elements. It lives on the stack, so it holds Roots in place of Fields.
template <class T>
using ElementList = std::initializer_list<typename OutsideHeap<T>::type>;

// The layout of an `Object` with elements of type T. Of those, the ones from Object::begin() to
// Object::end() exist, and the others are neither traced nor destroyed. Only the functions need T to be
// complete, so a class can hold a container of itself.
template <class Object, class T>
class Sequence {
 public:
  // Zeroed but for the length. The caller must put it in a Root before anything can collect.
  TENURE_INLINE static Object* allocate(std::size_t length) {
    return static_cast<Object*>(
        allocate_with_elements<elements_offset(), sizeof(T), alignof(T), describe().may_be_anchored()>(
            type(), length));
  }

  TENURE_INLINE static T* elements(const Object* object) {
    return reinterpret_cast<T*>(static_cast<std::byte*>(erase_type(object)) + elements_offset());
  }

 private:
  static constexpr std::size_t elements_offset() { return align_up(sizeof(Object), alignof(T)); }

  static constexpr bool counts_built() {
    return requires(Object& object) { object.built_.count; };
  }

  static T* end_of_built(Object* object) {
    if constexpr (counts_built()) {
      return object->begin() + load_relaxed(object->built_.count);
    } else {
      return object->end();
    }
  }

  // Hidden, as class_info is.
  [[gnu::visibility("hidden")]] static TypeInfo& type() {
    static constinit TypeInfo type = describe();
    return type;
  }

  static constexpr TypeInfo describe() {
    TypeInfo type;
    type.name = type_name<Object>();
    type.size = elements_offset();
    type.element_size = sizeof(T);
    type.element_shape = shape_of<T>();
    describe_placement<T>(type);
    if constexpr (is_field<T>) {
      type.elements_are_slots = true;  // one that does not exist is null
    } else if constexpr (HoldsFields<T>) {
      type.trace_elements = &trace;
      type.elements_may_have_virtual_base = !std::is_standard_layout_v<T>;
    }
    if constexpr (HoldsRoots<T>) type.find_roots = &find_roots;
    type.counts_built = counts_built();
    if constexpr (!std::is_trivially_destructible_v<T>) type.destroy = &destroy;
    return type;
  }

  static void trace(void* storage, std::size_t first, std::size_t last, Tracer& tracer) {
    auto* const object = static_cast<Object*>(storage);
    const T* const low = elements(object) + first;
    const T* const high = elements(object) + last;
    const T* element = std::max<const T*>(object->begin(), low);
    const T* const end = std::min<const T*>(end_of_built(object), high);
    tracer.note_leftovers(low, std::min(element, high));
    tracer.note_leftovers(std::max(end, low), high);
    for (; element < end; ++element) tracer(*element);
  }

  static void find_roots(const void* storage, Tracer& tracer) {
    auto* const object = static_cast<Object*>(const_cast<void*>(storage));
    for (const T *element = object->begin(), *end = end_of_built(object); element < end; ++element)
      tracer(*element);
  }

  // Like any object whose constructor has not returned, one that is partly built is not destroyed.
  static void destroy(void* storage) {
    auto* const object = static_cast<Object*>(storage);
    if (end_of_built(object) == object->end()) std::destroy(object->begin(), object->end());
  }
};

}  // namespace tenure::detail
