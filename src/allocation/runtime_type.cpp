#include "allocation/runtime_type.hpp"

#include <memory>
#include <stdexcept>

#include "lifecycle/pause.hpp"
#include "lifecycle/runtime.hpp"

namespace tenure {
namespace internal {

DescribedType* load_type(TypeDescription description) {
  auto type = std::make_unique<DescribedType>(std::move(description));
  const RuntimeCall call;
  const auto demand = [](const Runtime& runtime) { return runtime.policy.demand_for_released_types(); };
  if (const Runtime* const runtime = Runtime::current(); runtime != nullptr && demand(*runtime))
    collect_on(call, demand);
  return type.release();
}

void release_type(DescribedType* type) {
  if (type == nullptr) return;
  // It enters the table with its first instance.
  if (load_relaxed(type->index) == 0) return delete type;
  const RuntimeCall call;
  TypeTable::release(TypeIndex{type->index});
  if (Runtime::current() != nullptr || is_freeing_types()) return;
  const WorldLock lock(call);
  if (Runtime::current() == nullptr) free_released_types();
}

// A pause cannot make Roots. But nothing moves or is freed before the next one, which needs the lock.
std::vector<Root<void>> find_instances(const detail::TypeInfo* type) {
  const RuntimeCall call(RuntimeCall::At::safepoint);
  const WorldLock lock(call);
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr) return {};
  os::MappedVector<void*> found;
  {
    Pause pause(*runtime, call, lock);
    pause.collect(requested_full);
    runtime->space.for_each_object([&](const Object* object) {
      const detail::TypeInfo* const info = object->type().info;
      if (object->header().phase() == Phase::whole && (type != nullptr ? info == type : info->is_described))
        found.push_back(object->payload());
    });
  }
  std::vector<Root<void>> instances(found.begin(), found.end());
  return instances;
}

void* allocate_described(detail::TypeInfo& type, std::size_t length, tenure_site* site) {
  if (type.element_size == 0 && length != 0) {
    throw std::invalid_argument("the type '" + std::string(type.name) +
                                "' has no trailing storage, so its length must be 0");
  }
  void* const object = detail::allocate_slowly(type, length, site);
  if (type.finalize != nullptr) detail::finish_construction(object);
  return object;
}

}  // namespace internal

RuntimeType::RuntimeType(TypeDescription description) : info_(internal::load_type(std::move(description))) {}

RuntimeType::~RuntimeType() { internal::release_type(static_cast<internal::DescribedType*>(info_)); }

Root<void> RuntimeType::allocate(std::size_t length) const {
  tenure_site* const site = tenure_this_site();
  void* const object = info_->element_size != 0 || length == 0
                           ? tenure_bump_with_elements(site, tenure_header_of(&info_->inline_header),
                                                       info_->size, info_->element_size, info_->length_offset,
                                                       length, info_->alignment, true)
                           : nullptr;
  return object != nullptr ? object : internal::allocate_described(*info_, length, site);
}

std::vector<Root<void>> RuntimeType::instances() const { return internal::find_instances(info_); }

std::vector<Root<void>> RuntimeType::all_instances() { return internal::find_instances(nullptr); }

bool RuntimeType::has_instance(const void* object) const { return internal::type_info_of(object) == info_; }

const TypeDescription& RuntimeType::description() const {
  return static_cast<const internal::DescribedType*>(info_)->description;
}

}  // namespace tenure
