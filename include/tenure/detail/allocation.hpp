// The inline half of allocation: bump a pointer in the thread's buffer, which is already zeroed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include <tenure/detail/layout.hpp>
#include <tenure/detail/thread_context.hpp>
#include <tenure/detail/type_info.hpp>
#include <tenure/field.hpp>

namespace tenure::detail {

// So that a program and a library that disagree on the size of a Field fail to link.
#ifdef TENURE_WIDE_FIELDS
inline namespace with_wide_fields {
#else
inline namespace with_narrow_fields {
#endif
// Returns zeroed storage with its header and length in place, or throws OutOfMemory.
void* allocate_slowly(TypeInfo& info, std::size_t length, tenure_site* site);
}

void finish_construction(void* payload);
void abandon_construction(void* payload) noexcept;

// In a moving program, a file built without NDEBUG has objects checked for pointers into themselves.
bool request_checks() noexcept;
#if defined(TENURE_MOVING) && !defined(NDEBUG)
[[gnu::visibility("hidden")]] inline const bool checks_requested = request_checks();
#endif

struct Storage {
  void* address;
  std::uint64_t header;  // unless it has under_construction_bit, the constructor's end need not read it again
};

template <class T>
TENURE_INLINE Storage allocate() {
  constexpr std::size_t size = header_size + align_up(sizeof(T), word_size);
  constexpr bool may_be_anchored = describe_class<T>().may_be_anchored();
  tenure_site* const site = tenure_this_site();
  if constexpr (size <= max_inline_size) {
    const std::uint64_t header = tenure_header_of(&class_info<T>.inline_header);
    if (void* object = tenure_bump(site, header, size, alignof(T), may_be_anchored)) [[likely]]
      return {object, header};
  }
  return {allocate_slowly(class_info<T>, 0, site), under_construction_bit};
}

// What barrier::expect_fields is to be told of a T. Where the optimiser can work that out, each Field's test
// of it folds away.
template <class T>
TENURE_INLINE std::uint64_t listed_fields_of([[maybe_unused]] const T* unbuilt) {
#ifdef __OPTIMIZE__
  if constexpr (TracedByList<T> && std::is_standard_layout_v<T>) {
    if (const std::uint64_t places = Access::places(unbuilt); __builtin_constant_p(places) && places != 0)
      return places;
  }
#endif
  return load_relaxed(class_info<T>.listed_fields);
}

// For a type whose first word is its length.
template <std::size_t fixed_size, std::size_t element_size, std::size_t alignment = word_size,
          bool may_be_anchored = false>
TENURE_INLINE void* allocate_with_elements(TypeInfo& type, std::size_t length) {
  tenure_site* const site = tenure_this_site();
  if (void* object = tenure_bump_with_elements(site, tenure_header_of(&type.inline_header), fixed_size,
                                               element_size, 0, length, alignment, may_be_anchored))
      [[likely]]
    return object;
  return allocate_slowly(type, length, site);
}

// Spans a constructor. An object whose constructor throws is neither traced nor destroyed afterwards.
class Construction {
 public:
  TENURE_INLINE explicit Construction(void* object) : object_(object) {}
  Construction(const Construction&) = delete;
  Construction& operator=(const Construction&) = delete;

  TENURE_INLINE ~Construction() {
    if (object_ != nullptr) abandon_construction(object_);
  }

  TENURE_INLINE void finish(std::uint64_t first_header = under_construction_bit) {
    void* const object = std::exchange(object_, nullptr);
    if ((first_header & under_construction_bit) == 0) [[likely]]
      return;
    using Half [[gnu::may_alias]] = std::uint32_t;
    Half* const half = reinterpret_cast<Half*>(address_of(object) - header_size);
    const std::uint32_t state = __atomic_load_n(half, __ATOMIC_RELAXED);
    if ((state & under_construction_bit) == 0) [[likely]]
      return;
    if ((state & watched_construction_bit) != 0 || !is_door_open()) [[unlikely]]
      return finish_construction(object);
    __atomic_store_n(half, state - under_construction_bit, __ATOMIC_RELEASE);
  }

 private:
  void* object_;
};

// An aggregate copy-initialises its members, which Field's explicit copy constructor would refuse.
template <class Argument>
TENURE_INLINE decltype(auto) member_initializer(Argument&& argument) {
  if constexpr (is_field<std::remove_cvref_t<Argument>>) {
    return argument.get();
  } else {
    return std::forward<Argument>(argument);
  }
}

// Constructs in place, so that no Field is ever a temporary. Aggregates take one argument per member.
template <class T, class... Args>
TENURE_INLINE T* construct(void* storage, Args&&... args) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
  if constexpr (requires { ::new (storage) T(std::forward<Args>(args)...); }) {
    return ::new (storage) T(std::forward<Args>(args)...);
  } else if constexpr (std::is_aggregate_v<T>) {
    return ::new (storage) T{member_initializer(std::forward<Args>(args))...};
  } else {
    static_assert(!is_field<T>,
                  "A Field takes a Root, a Field, a raw pointer or nullptr, of a fitting type.");
    static_assert(!std::is_abstract_v<T>, "The class is abstract: a pure virtual function has no override.");
    static_assert(is_field<T> || std::is_abstract_v<T>,
                  "The type has no public constructor that takes these arguments.");
    return nullptr;
  }
#pragma GCC diagnostic pop
}

}  // namespace tenure::detail
