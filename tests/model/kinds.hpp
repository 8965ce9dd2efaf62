// Makes vertices, whose edges all start null. Everything here may throw OutOfMemory.
#pragma once

#include <cstddef>
#include <functional>

#include <tenure/weak_map.hpp>

#include "model/random.hpp"
#include "model/vertex.hpp"

namespace tenure::model {

using Attachments = WeakMap<Vertex, Vertex>;
using NewNotice = std::function<Notice&(Notice::Due)>;

// The smallest kind: it moves, and has two strong edges.
Root<Vertex> make_pair_vertex(Id id);

// Classes that differ in layout, in their pointers and in how they die.
Root<Vertex> make_object_vertex(Id id, Random& random, const NewNotice& new_notice);

// Classes whose edges are in a container.
Root<Vertex> make_table_vertex(Id id, std::size_t degree);
Root<Vertex> make_container_vertex(Id id, Random& random, const Root<Attachments>& attachments);

// The same in a listed standard container of Roots.
Root<Vertex> make_listed_vertex(Id id, Random& random);

// All its edges are WeakFields, or all are the keys of Ephemerons.
Root<Vertex> make_weak_table_vertex(Id id, std::size_t degree, Random& random);

}  // namespace tenure::model
