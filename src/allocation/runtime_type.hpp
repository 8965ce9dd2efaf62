// Loading and unloading the types that are described at run time.
#pragma once

#include <vector>

#include <tenure/runtime_type.hpp>

#include "heap/described_type.hpp"

namespace tenure::internal {

DescribedType* load_type(TypeDescription description);
void release_type(DescribedType* type);

// Collects first. Null stands for every described type.
std::vector<Root<void>> find_instances(const detail::TypeInfo* type);

// Nothing owns the result yet.
void* allocate_described(detail::TypeInfo& type, std::size_t length, tenure_site* site);

}  // namespace tenure::internal
