#include "heap/described_type.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

namespace tenure::internal {
namespace {

thread_local bool is_freeing = false;

constexpr std::size_t largest_size = std::size_t{1} << 32;

bool has_length_in_header(const TypeDescription& type) {
  return type.element_size != 0 && (type.size == 0 || type.length_offset == length_in_header);
}

class Validation {
 public:
  explicit Validation(const TypeDescription& type) : type_(type) {}

  void run() const {
    require(!type_.name.empty(), "it has no name");
    require((type_.size != 0 || type_.element_size != 0) && type_.size <= largest_size,
            "its size must be between 1 byte and 4 GiB");
    require(std::has_single_bit(type_.alignment) && type_.alignment <= detail::max_alignment,
            "its alignment must be a power of two up to 64");
    const std::set<std::size_t> offsets = check_slots(type_.slots, type_.size, "the size");
    if (type_.element_size == 0)
      return require(type_.element_slots.empty(), "it has element slots but no element size");

    require(type_.element_size <= largest_size, "its element size is above 4 GiB");
    require(has_length_in_header(type_) || fits(type_.length_offset, type_.size),
            "its length must be an aligned size_t within the size, or in the header");
    require(!offsets.contains(type_.length_offset), "a slot is at the offset of its length");
    require(type_.element_slots.empty() || (type_.size | type_.element_size) % word_size == 0,
            "with element slots, the size and the element size must be multiples of 8");
    check_slots(type_.element_slots, type_.element_size, "an element");
  }

 private:
  static bool fits(std::size_t offset, std::size_t size) {
    return offset % word_size == 0 && size >= word_size && offset <= size - word_size;
  }

  void require(bool condition, const std::string& problem) const {
    if (!condition) throw std::invalid_argument("cannot create the type '" + type_.name + "': " + problem);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::set<std::size_t> check_slots(std::span<const SlotDescription> slots, std::size_t size,
                                    const char* extent) const {
    std::set<std::size_t> offsets;
    for (const SlotDescription& slot : slots) {
      const std::string which = "the slot '" + slot.name + "' at offset " + std::to_string(slot.offset);
      require(fits(slot.offset, size), which + " is not an aligned word within " + extent);
      require(offsets.insert(slot.offset).second, which + " is listed twice");
      require((slot.encoding.mask & TENURE_ADDRESS_MASK) == 0,
              which + " has a tag that overlaps the address");
      require((slot.encoding.bits & ~slot.encoding.mask) == 0, which + " has tag bits outside its mask");
    }
    return offsets;
  }

  const TypeDescription& type_;
};

bool is_plain(const SlotDescription& slot) {
  return !slot.is_weak && slot.encoding.mask == 0 && slot.encoding.excluded_low_tags == 0;
}

bool fits_a_mask(const SlotDescription& slot) {
  return is_plain(slot) && slot.offset < detail::mask_length * word_size;
}

}  // namespace

DescribedType::DescribedType(TypeDescription given) : description(std::move(given)) {
  Validation(description).run();
  is_described = true;
  name = description.name;
  size = description.size;
  alignment = std::max(description.alignment, word_size);
  immovable = description.immovable;
  has_destructor = description.destroy != nullptr;
  element_size = description.element_size;
  if (element_size != 0)
    length_offset =
        internal::has_length_in_header(description) ? length_in_header : description.length_offset;
  if (description.cleanup_queue != nullptr) cleanup_queue = description.cleanup_queue->state();

  if (!description.trace && std::ranges::all_of(description.slots, fits_a_mask)) {
    for (const SlotDescription& slot : description.slots)
      known_slot_mask |= std::uint64_t{1} << (slot.offset / word_size);
  } else {
    trace = [](void* object, Tracer& tracer) { of(object).trace_fixed_part(object, tracer); };
  }
  elements_are_slots = element_size == word_size && description.element_slots.size() == 1 &&
                       is_plain(description.element_slots[0]);
  if (!elements_are_slots && !description.element_slots.empty()) {
    trace_elements = [](void* object, std::size_t first, std::size_t last, Tracer& tracer) {
      of(object).trace_trailing(object, first, last, tracer);
    };
  }

  has_weak_slots = std::ranges::any_of(description.slots, &SlotDescription::is_weak) ||
                   std::ranges::any_of(description.element_slots, &SlotDescription::is_weak);

  if (description.finalize) finalize = [](void* object) { of(object).description.finalize(object); };
  if (description.destroy) destroy = [](void* object) { of(object).description.destroy(object); };
}

void DescribedType::call_trace_hook(void* object, Tracer& tracer) {
  const auto* const end = reinterpret_cast<const void*>(Object::of_payload(object)->extent().end);
  tracer.call_hook([](void* self, Tracer& given) { of(self).description.trace(self, given); }, object, end);
}

void free_unloaded_types() {
  is_freeing = true;
  while (detail::TypeInfo* const type = TypeTable::take_unloaded()) delete static_cast<DescribedType*>(type);
  is_freeing = false;
}

void free_released_types() {
  for (;;) {
    {
      const std::lock_guard lock(TypeTable::mutex);  // no pause keeps other threads from releasing
      if (!TypeTable::has_released()) return;
      TypeTable::unload_unseen();
    }
    free_unloaded_types();
  }
}

bool is_freeing_types() { return is_freeing; }

}  // namespace tenure::internal
