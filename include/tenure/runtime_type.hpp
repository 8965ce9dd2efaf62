// Types that are described while the program runs, as the classes of an interpreted language are.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <tenure/cleanup_queue.hpp>
#include <tenure/detail/allocation.hpp>
#include <tenure/encoding.hpp>
#include <tenure/root.hpp>
#include <tenure/tracer.hpp>

namespace tenure {

// An aligned word that may hold a pointer to a managed object.
struct SlotDescription {
  std::string name;
  std::size_t offset = 0;
  Encoding encoding = {};
  bool is_weak = false;  // the whole word is set to zero when its object dies
};

// As a `length_offset`: the layout has no word for the length, which must then be below 2^32.
inline constexpr std::size_t length_in_header = TENURE_LENGTH_IN_HEADER;

struct TypeDescription {
  std::string name;
  std::size_t size = 0;  // with trailing storage, the offset at which that starts
  std::size_t alignment = 8;
  std::vector<SlotDescription> slots = {};

  // Trailing storage: any number of elements, chosen at allocation. Tenure writes the number to the size_t
  // at `length_offset`, and the program must not change it. A `size` of 0 implies length_in_header.
  std::size_t element_size = 0;
  std::size_t length_offset = 0;
  std::vector<SlotDescription> element_slots = {};  // with offsets within an element

  // For slots that the lists cannot describe, under the rules of a trace hook (see Tracer). It may meet an
  // object that is still all zeroes.
  std::function<void(void* object, Tracer& tracer)> trace = nullptr;

  // As Finalizable::finalize.
  std::function<void(void* object)> finalize = nullptr;
  // As a destructor: it runs once the object is gone for good, with the pointers in its slots already zero.
  std::function<void(void* object)> destroy = nullptr;

  // Keeps instances in place in a moving program. Implied by `destroy`, and by an alignment above 8.
  bool immovable = false;

  // Where `finalize` and `destroy` wait to be run, in place of the cleanup thread.
  CleanupQueue* cleanup_queue = nullptr;
};

// Owns a type. Once this is destroyed and the last instance is dead, a full collection unloads the type.
// That destroys the description's callbacks, whose captures must not allocate as they go. It may
// outlive a Heap and serve the next.
class RuntimeType {
 public:
  // Throws std::invalid_argument, naming what is wrong. It may collect, to unload other types.
  explicit RuntimeType(TypeDescription description);
  ~RuntimeType();
  RuntimeType(RuntimeType&& other) noexcept : info_(std::exchange(other.info_, nullptr)) {}
  RuntimeType& operator=(RuntimeType&& other) noexcept {
    std::swap(info_, other.info_);
    return *this;
  }

  // All zeroes but for the length. Throws OutOfMemory.
  [[nodiscard]] Root<void> allocate(std::size_t length = 0) const;

  // Each collects, and gives the objects that are left: of this type, or of every RuntimeType. Those that are
  // only softly reachable, or kept for a finalizer that is due, are among them.
  [[nodiscard]] std::vector<Root<void>> instances() const;
  [[nodiscard]] static std::vector<Root<void>> all_instances();

  [[nodiscard]] bool has_instance(const void* object) const;
  [[nodiscard]] const TypeDescription& description() const;

 private:
  detail::TypeInfo* info_;
};

// The number of elements in an instance of a RuntimeType.
TENURE_INLINE std::size_t length_of(const void* object) { return tenure_length_of(object); }

// The write barrier for any number of plain stores into one instance of a RuntimeType, in constant time. Call
// it before the thread next allocates or blocks. From the first call on, threads stop only where they do for
// a RootSource.
void note_changed(const void* object);

// Stores into a slot that is not a Field, with the write barrier. The slot may also be outside the heap.
template <detail::RawSlot Word, class Value>
TENURE_INLINE void store(Word& slot, Value value) {
  static_assert(
      !std::is_floating_point_v<Value>,
      "This would convert the number to an integer. Store its bits: std::bit_cast<std::uint64_t>(number).");
  detail::pass_door();
  const Word word = value;
  slot = word;
  tenure_barrier_after(&slot, std::bit_cast<std::uint64_t>(word));
}

}  // namespace tenure
