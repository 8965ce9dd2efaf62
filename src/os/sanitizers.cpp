#include "os/sanitizers.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizers' own names
extern "C" {
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void* begin, std::size_t size);
__attribute__((weak)) void* __asan_get_current_fake_stack();
__attribute__((weak)) void* __asan_addr_is_in_fake_stack(void* stack, void* address, void** begin,
                                                         void** end);
__attribute__((weak)) void __lsan_ignore_object(const void* block);
__attribute__((weak)) void __lsan_register_root_region(const void* begin, std::size_t size);
__attribute__((weak)) void __lsan_unregister_root_region(const void* begin, std::size_t size);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tenure::os {

void forbid_access(std::uintptr_t begin, std::size_t size) {
  if (__asan_poison_memory_region != nullptr)
    __asan_poison_memory_region(reinterpret_cast<void*>(begin), size);
}

void allow_access(std::uintptr_t begin, std::size_t size) {
  if (__asan_unpoison_memory_region != nullptr)
    __asan_unpoison_memory_region(reinterpret_cast<void*>(begin), size);
}

FakeStack FakeStack::of_this_thread() {
  FakeStack stack;
  if (__asan_get_current_fake_stack != nullptr) stack.handle_ = __asan_get_current_fake_stack();
  return stack;
}

std::optional<StackBounds> FakeStack::frame_at(std::uintptr_t address) const {
  void* begin = nullptr;
  void* end = nullptr;
  if (handle_ == nullptr ||
      __asan_addr_is_in_fake_stack(handle_, reinterpret_cast<void*>(address), &begin, &end) == nullptr) {
    return std::nullopt;
  }
  return StackBounds{.low = reinterpret_cast<std::uintptr_t>(begin),
                     .high = reinterpret_cast<std::uintptr_t>(end)};
}

void exempt_from_leak_check(const void* block) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(block);
}

void LeakCheckRoot::resize(std::size_t size) {
  if (__lsan_register_root_region != nullptr) {
    if (size != 0) __lsan_register_root_region(begin_, size);
    if (size_ != 0) __lsan_unregister_root_region(begin_, size_);
  }
  size_ = size;
}

}  // namespace tenure::os
