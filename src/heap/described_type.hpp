#pragma once

#include <tenure/detail/type_info.hpp>
#include <tenure/runtime_type.hpp>

namespace tenure::internal {

// The TypeInfo of a type described at run time. Its functions interpret the description.
struct DescribedType : detail::TypeInfo {
  // Throws std::invalid_argument.
  explicit DescribedType(TypeDescription given);
  DescribedType(const DescribedType&) = delete;
  DescribedType& operator=(const DescribedType&) = delete;
  ~DescribedType() {
    if (on_unload != nullptr) on_unload(unload_context);
  }

  const TypeDescription description;

  // For C, whose callbacks own no context.
  void (*on_unload)(void* context) = nullptr;
  void* unload_context = nullptr;
};

// With the WorldLock, outside a pause. Frees the types that collections have unloaded.
void free_unloaded_types();

// With the WorldLock, while there is no heap and so no instance.
void free_released_types();

// Freeing a type destroys its callbacks, which may own other types.
bool is_freeing_types();

}  // namespace tenure::internal
