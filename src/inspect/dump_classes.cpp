#include "inspect/dump_classes.hpp"

#include <algorithm>
#include <utility>

namespace tenure::internal {

// In the order of ClassId.
DumpClasses::DumpClasses(HprofOutput& output) : output_(output) {
  // VisualVM takes this for the size of an id and a reference, and only then trusts the other sizes.
  add("java/lang/Object", 2 * sizeof(HprofId), ClassId::none);
  for (const char* name : {"java/lang/Class", "[B", "java/lang/ref/Reference"}) add(name, 0);
  for (const char* name : {"java/lang/ref/SoftReference", "java/lang/ref/WeakReference",
                           "java/lang/ref/FinalReference", "java/lang/ref/PhantomReference"})
    add(name, 0, ClassId::reference);
  add("tenure::Heap", 0);
  add("tenure::Watch", 0, ClassId::weak_reference);
  add("tenure::ValuesOfKey", 0);
  add_field(ClassId::reference, 0, "referent");
  add_field(ClassId::watch, 0, "name");
}

ClassId DumpClasses::add(std::string_view name, std::size_t instance_size, ClassId super) {
  classes_.push_back({output_.add_string(name), super, instance_size});
  return ClassId{classes_.size()};
}

DumpClasses::Field* DumpClasses::place_of(ClassId owner, std::size_t key) const {
  return std::ranges::lower_bound(fields_, std::pair(owner, key), {},
                                  [](const Field& field) { return std::pair(field.owner, field.key); });
}

std::span<const DumpClasses::Field> DumpClasses::fields_of(ClassId owner) const {
  return {std::ranges::lower_bound(fields_, owner, {}, &Field::owner),
          std::ranges::upper_bound(fields_, owner, {}, &Field::owner)};
}

bool DumpClasses::has_field(ClassId owner, std::size_t key) const {
  const Field* const field = place_of(owner, key);
  return field != fields_.end() && field->owner == owner && field->key == key;
}

void DumpClasses::add_field(ClassId owner, std::size_t key, std::string_view name, HprofId value) {
  const std::ptrdiff_t position = place_of(owner, key) - fields_.begin();
  fields_.push_back({owner, key, output_.add_string(name), value});
  std::rotate(fields_.begin() + position, fields_.end() - 1, fields_.end());
}

void DumpClasses::write_loads() const {
  for (std::size_t id = 1; id <= classes_.size(); ++id)
    output_.record(hprof::RecordTag::load_class, 24)
        .u4(id)
        .id(id)
        .u4(HprofOutput::empty_trace)
        .id(classes_[id - 1].name);
}

void DumpClasses::write_dumps() const {
  for (std::size_t id = 1; id <= classes_.size(); ++id) write_dump(ClassId{id});
  for (std::size_t id = 1; id <= classes_.size(); ++id) output_.item(hprof::Tag::root_sticky_class, 8).id(id);
}

void DumpClasses::write_dump(ClassId id) const {
  const Class& dumped = (*this)[id];
  std::span<const Field> statics;
  std::span<const Field> members;
  if (!dumped.is_array) (dumped.fields_are_static ? statics : members) = fields_of(id);

  output_.item(hprof::Tag::class_dump, 70 + 17 * statics.size() + 9 * members.size());
  output_.id(id).u4(HprofOutput::empty_trace).id(dumped.super);
  output_.id(0).id(0).id(0).id(0).id(0);   // loader, signers, domain, and two that are reserved
  output_.u4(dumped.instance_size).u2(0);  // and no constants
  output_.u2(statics.size());
  for (const Field& field : statics) output_.id(field.name).type(hprof::Type::object).id(field.value);
  output_.u2(members.size());
  for (const Field& field : members) output_.id(field.name).type(hprof::Type::object);
}

}  // namespace tenure::internal
