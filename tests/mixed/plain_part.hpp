// The one file of the program that is built without tenure::moving.
#pragma once

#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {

// As code may that knows nothing of moving.
std::vector<Node*> raw_pointers_to(Node* list);

}  // namespace tenure::test
