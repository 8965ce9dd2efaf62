// How a class tells the collector where its Fields are.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <tenure/detail/layout.hpp>
#include <tenure/detail/listed_roots.hpp>
#include <tenure/detail/shape.hpp>
#include <tenure/detail/slot.hpp>
#include <tenure/detail/type_name.hpp>
#include <tenure/encoding.hpp>

// In a class, lists the members that hold Fields, and with tenure::base the bases that do:
//
//   struct Node { Field<Node> left, right; int key; TENURE_FIELDS(left, right) };
//   struct Leaf : Node { Field<String> text; TENURE_FIELDS(tenure::base<Node>(this), text) };
//
// A member may be a Field, a class with Fields of its own, or an array, pair, tuple, optional or variant
// of those. A derived class that adds no Field to its one base needs no list.
//
// It may also be a standard container, optional or unique_ptr of Roots. Those then belong to the object as
// its Fields do: a cycle through them dies, and they are null when its destructor runs.
#define TENURE_FIELDS(...)                                                                      \
  friend struct ::tenure::detail::Access;                                                       \
  void tenure_fields(::tenure::Tracer& tenure_tracer) const { tenure_tracer(__VA_ARGS__); }     \
  auto tenure_members() const { return decltype(::tenure::detail::members_of(__VA_ARGS__))(); } \
  TENURE_INLINE ::std::uint64_t tenure_places(const void* tenure_object) const {                \
    return ::tenure::detail::places_of(tenure_object __VA_OPT__(, ) __VA_ARGS__);               \
  }                                                                                             \
  void tenure_parts(::tenure::detail::PartVisitor& tenure_visitor) const {                      \
    tenure_visitor(TENURE_QUOTE(__VA_ARGS__) __VA_OPT__(, ) __VA_ARGS__);                       \
  }
#define TENURE_QUOTE(...) #__VA_ARGS__

namespace tenure {

template <class T>
class Field;
class Reference;
class Tracer;

namespace detail {

// A bit for each Field's place in `object`, as far as a mask goes. Zero if the list has anything else.
template <class... Members>
TENURE_INLINE std::uint64_t places_of(const void* /*object*/, const Members&... /*members*/) {
  return 0;
}

template <class... Targets>
TENURE_INLINE std::uint64_t places_of([[maybe_unused]] const void* object, const Field<Targets>&... fields) {
  [[maybe_unused]] const auto bit_for = [&](const void* field) __attribute__((always_inline)) {
    // As in barrier::initialize.
    const std::size_t distance = address_of(static_cast<const char*>(field) + 1) - address_of(object);
    const std::size_t place = distance / sizeof(FieldWord::Bits);
    return place < mask_length ? std::uint64_t{1} << place : 0;
  };
  return (bit_for(&fields) | ... | 0);
}

// The class that declares a member function.
template <class Class>
Class* declarer(void (Class::*)(Tracer&));
template <class Class>
Class* declarer(void (Class::*)(Tracer&) const);

// The one friend that TENURE_FIELDS declares, so that the list may stand in a private section.
struct Access {
  template <class T>
  static auto list_declarer(const T* object) -> decltype(declarer(&T::tenure_fields));

  template <class T>
  static auto members(const T* object) -> decltype(object->tenure_members());

  template <class T>
  TENURE_INLINE static std::uint64_t places(const T* object) {
    return object->tenure_places(object);
  }

  template <class T>
  static void trace_list(const T& object, Tracer& tracer) {
    object.tenure_fields(tracer);
  }

  template <class T>
  static void list_parts(const T& object, PartVisitor& visitor) {
    object.tenure_parts(visitor);
  }

  template <std::same_as<Reference> T>
  static void trace_reference(T& reference, Tracer& tracer) {
    reference.trace_reference(tracer);
  }
};

template <class T>
concept RawSlot = std::is_pointer_v<T> || (std::is_integral_v<T> && sizeof(T) == word_size);

template <class T>
concept IsReference = std::is_class_v<T> && std::is_base_of_v<Reference, T>;

// For a class that stores `this` in a Field, which cannot point at a member.
template <class T>
concept NeverAMember = requires { requires T::tenure_never_a_member; };

template <class T>
concept HasFieldList = requires(const T* object) { Access::list_declarer(object); };

template <class T>
concept HasHook = requires(T& object, Tracer& tracer) { object.trace(tracer); };

// With both a list and a hook, the one from the more derived class speaks for the whole object.
template <class T>
concept ListOverridesHook = requires(const T* object) {
  requires !std::is_convertible_v<decltype(declarer(&T::trace)), decltype(Access::list_declarer(object))>;
};

template <class T>
concept TracedByList = HasFieldList<T> && (!HasHook<T> || ListOverridesHook<T>);

// Specialised for each kind of member. The primary template is for plain data.
template <class T>
struct Tracing {
  static constexpr bool holds_fields = false;
};

template <class T>
concept HoldsFields = Tracing<std::remove_cv_t<T>>::holds_fields;

}  // namespace detail

// Names a base class in TENURE_FIELDS or in a hook.
template <class Base>
detail::BaseOf<Base> base(const Base* self) {
  return {*self};
}

// What a `trace` hook is given. A class whose pointers come and go, such as a tagged union, defines a public
//
//   void trace(Tracer& tracer) { if (is_object) tracer(object); }
//
// in place of TENURE_FIELDS. The hook runs inside a pause, on any thread. It may read the object's own
// plain data, and must not follow a Field, allocate, lock or throw. It may find the object in the middle of a
// change, and Tenure then makes up for what it reports wrongly.
class Tracer {
 public:
  // Takes whatever TENURE_FIELDS takes.
  template <class... Members>
  void operator()(const Members&... members) {
    (trace_member(members), ...);
  }

  // For a runtime's own slots: a raw pointer or a tagged word, in an object of a RuntimeType or in a
  // RootSource. Pass the slot itself, not a copy. A weak slot is set to zero when its object dies.
  template <detail::RawSlot Word>
  void strong(Word& slot, const Encoding& encoding = {}) {
    if (encoding.holds_pointer(std::bit_cast<std::uint64_t>(slot)))
      visit(detail::Slot::at<detail::WideWord>(detail::address_of(&slot)));
  }
  template <detail::RawSlot Word>
  void weak(Word& slot, const Encoding& encoding = {}) {
    if (encoding.holds_pointer(std::bit_cast<std::uint64_t>(slot)))
      visit_weak(detail::Slot::at<detail::WideWord>(detail::address_of(&slot)));
  }

  // The rest is for Tenure's own pointer types.
  virtual void visit(detail::Slot slot) = 0;
  virtual void visit_tagged(detail::Slot slot, const Encoding& encoding) {
    const auto* const word = slot.word<detail::WideWord>();
    if (enter_opaque(word, word + 1) && encoding.holds_pointer(detail::address_of(slot.load()))) visit(slot);
  }
  virtual void visit_weak(detail::Slot slot) { visit(slot); }
  virtual void visit_reference(Reference& /*reference*/, detail::Slot referent) { visit(referent); }
  virtual void visit_ephemeron(detail::Slot key, detail::Slot value, std::size_t* /*cleared*/) {
    visit(key);
    visit(value);
  }

  // Only a tracer that finds Roots gets this, for each Root that a list leads to.
  virtual void visit_root(const void* /*root*/) {}

  // Announces memory whose slots depend on its contents. False if they are not to be visited.
  [[nodiscard]] bool enter_variable_layout(const void* begin, const void* end) {
    return !studies_layout_ || on_variable_layout(detail::address_of(begin), detail::address_of(end));
  }

  // Announces memory where there may have been Fields that are rightly not visited.
  void note_leftovers(const void* begin, const void* end) {
    if (studies_layout_ && begin < end) on_leftovers(detail::address_of(begin), detail::address_of(end));
  }

  // Both, for memory of which a hook or an encoding decides.
  [[nodiscard]] bool enter_opaque(const void* begin, const void* end) {
    note_leftovers(begin, end);
    return enter_variable_layout(begin, end);
  }

  [[nodiscard]] bool studies_layout() const { return studies_layout_; }

  // Has a hook of the program's trace the part of `holder` that ends at `end`.
  using Hook = void (*)(void* part, Tracer& tracer);
  TENURE_INLINE void call_hook(Hook hook, void* part, const void* end) {
    if (!enter_opaque(part, end)) return;
    if (holder == nullptr || !detail::load_relaxed(tenure_heap.may_be_in_mid_change))
      return hook(part, *this);
    call_hook_warily(hook, part, end);
  }

  const void* holder = nullptr;  // the managed object that is being traced

 protected:
  // Only a tracer that studies layouts gets the next two calls.
  explicit Tracer(bool studies_layout = false, bool finds_roots = false)
      : studies_layout_(studies_layout), finds_roots_(finds_roots) {}
  virtual bool on_variable_layout(detail::Address /*begin*/, detail::Address /*end*/) { return true; }
  virtual void on_leftovers(detail::Address /*begin*/, detail::Address /*end*/) {}

  Tracer(const Tracer&) = default;
  Tracer& operator=(const Tracer&) = default;
  ~Tracer() = default;

 private:
  template <class T>
  void trace_member(const T& member) {
    static_assert(
        !detail::IsReference<T>,
        "A reference is a managed object of its own. Write Field<WeakReference<T>>, or WeakField<T>.");
    static_assert(!detail::NeverAMember<T>, "This type is a managed object of its own. Write Field<T>.");
    if constexpr (detail::HoldsRoots<T>) {
      if (finds_roots_) return follow_to_roots(member);
    }
    if constexpr (detail::HoldsFields<T>) detail::Tracing<std::remove_cv_t<T>>::trace(member, *this);
  }

  // A chain of unique_ptr may be longer than the stack is deep. The Roots beyond stay roots.
  template <class T>
  void follow_to_roots(const T& member) {
    constexpr unsigned deepest = 256;
    if (depth_ == deepest) return;
    ++depth_;
    detail::RootPath<std::remove_cv_t<T>>::follow(member, *this);
    --depth_;
  }

  void call_hook_warily(Hook hook, void* part, const void* end);

  bool studies_layout_;
  bool finds_roots_;
  unsigned depth_ = 0;
};

namespace detail {

template <TracedByList T>
struct Tracing<T> {
  static constexpr bool holds_fields = true;
  static void trace(const T& object, Tracer& tracer) { Access::trace_list(object, tracer); }
  static void list_parts(const T& object, PartVisitor& visitor) { Access::list_parts(object, visitor); }
  static constexpr Shape shape = divided_shape<T>(is_library_type(type_name<T>()));
};

template <TracedByList T>
struct RootPath<T> {
  using Parts = decltype(Access::members(static_cast<const T*>(nullptr)));
  static void follow(const T& object, Tracer& tracer) { Access::trace_list(object, tracer); }
};

template <class T>
  requires(HasHook<T> && !TracedByList<T>)
struct Tracing<T> {
  static constexpr bool holds_fields = true;
  static void trace(const T& object, Tracer& tracer) {
    // Not a virtual call: an override would come back here through tenure::base.
    constexpr Tracer::Hook hook = [](void* part, Tracer& given) { static_cast<T*>(part)->T::trace(given); };
    tracer.call_hook(hook, const_cast<T*>(std::addressof(object)), std::addressof(object) + 1);
  }
};

template <class Base>
struct Tracing<BaseOf<Base>> {
  static constexpr bool holds_fields = HoldsFields<Base>;
  static void trace(const BaseOf<Base>& base, Tracer& tracer) { Tracing<Base>::trace(base.part, tracer); }
};

template <class Element, std::size_t size>
struct SequenceTracing {
  static constexpr bool holds_fields = HoldsFields<Element>;
  static void trace(const auto& elements, Tracer& tracer) {
    for (const Element& element : elements) tracer(element);
  }
  static constexpr Shape shape{size * sizeof(Element), shape_of<Element>()};
};

template <class T, std::size_t size>
struct Tracing<T[size]> : SequenceTracing<T, size> {};  // NOLINT(*-avoid-c-arrays): users' members
template <class T, std::size_t size>
struct Tracing<std::array<T, size>> : SequenceTracing<T, size> {};

template <class... Elements>
struct TupleTracing {
  static constexpr bool holds_fields = (HoldsFields<Elements> || ...);
  static void trace(const auto& elements, Tracer& tracer) { std::apply(tracer, elements); }
};

template <class First, class Second>
struct Tracing<std::pair<First, Second>> : TupleTracing<First, Second> {
  static void list_parts(const std::pair<First, Second>& pair, PartVisitor& visitor) {
    visitor("first, second", pair.first, pair.second);
  }
  static constexpr Shape shape = divided_shape<std::pair<First, Second>>();
};

template <class... Elements>
struct Tracing<std::tuple<Elements...>> : TupleTracing<Elements...> {
  static void list_parts(const std::tuple<Elements...>& tuple, PartVisitor& visitor) {
    std::apply([&](const auto&... elements) { visitor(nullptr, elements...); }, tuple);
  }
  static constexpr Shape shape = divided_shape<std::tuple<Elements...>>();
};

// An optional or a variant says what it holds only after the constructor has returned, so until then the
// Fields of its value cannot be traced. That is harmless unless the constructor sets one and then allocates.
template <class T>
concept SafeAlternative = (!HasFieldList<T> && !HasHook<T>) || requires {
  requires T::tenure_allocates_before_setting_fields;
} || (std::is_aggregate_v<T> && std::is_nothrow_default_constructible_v<T>);

template <class... Alternatives>
constexpr void require_safe_alternatives() {
  static_assert(
      (SafeAlternative<Alternatives> && ...),
      "A class with Fields and a constructor cannot be the value of an optional or a variant: a collection "
      "in "
      "the constructor would miss them. Make it a managed object of its own, and hold a Field to it.");
}

template <class T>
struct Tracing<std::optional<T>> {
  static constexpr bool holds_fields = HoldsFields<T>;
  static void trace(const std::optional<T>& member, Tracer& tracer) {
    require_safe_alternatives<T>();
    if (!tracer.enter_variable_layout(&member, &member + 1)) return;
    member ? tracer(*member) : tracer.note_leftovers(&member, &member + 1);
  }
  static void list_parts(const std::optional<T>& member, PartVisitor& visitor) {
    if (member) visitor("", *member);
  }
  static constexpr Shape shape = divided_shape<std::optional<T>>();
};

// Tells another tracer where an earlier value of a variant had its listed Fields. It reads no memory.
class LeftoverTracer final : public Tracer {
 public:
  template <class Earlier, class Value>
  static void note(const Value& value, Tracer& tracer) {
    if constexpr (HoldsFields<Earlier> && !std::is_same_v<std::remove_cv_t<Earlier>, Value>) {
      const auto* const earlier = reinterpret_cast<const Earlier*>(std::addressof(value));
      LeftoverTracer leftovers(tracer);
      // Finding a virtual base would read the object.
      std::is_standard_layout_v<Earlier> ? leftovers(*earlier) : tracer.note_leftovers(earlier, earlier + 1);
    }
  }

  void visit(Slot slot) override { on_variable_layout(slot.address(), slot.address() + slot.size()); }

 private:
  explicit LeftoverTracer(Tracer& target) : Tracer(true), target_(target) {}

  bool on_variable_layout(Address begin, Address end) override {
    target_.note_leftovers(reinterpret_cast<const void*>(begin), reinterpret_cast<const void*>(end));
    return false;
  }

  Tracer& target_;
};

template <class... Alternatives>
struct Tracing<std::variant<Alternatives...>> {
  static constexpr bool holds_fields = (HoldsFields<Alternatives> || ...);
  static void trace(const std::variant<Alternatives...>& member, Tracer& tracer) {
    require_safe_alternatives<Alternatives...>();
    if (!tracer.enter_variable_layout(&member, &member + 1)) return;
    const auto trace_value = [&]<class Value>(const Value& value) {
      tracer(value);
      if (tracer.studies_layout()) (LeftoverTracer::note<Alternatives>(value, tracer), ...);
    };
    if (!visit_if_any(member, trace_value)) tracer.note_leftovers(&member, &member + 1);
  }
  static void list_parts(const std::variant<Alternatives...>& member, PartVisitor& visitor) {
    visit_if_any(member, [&](const auto& value) { visitor("", value); });
  }
  static constexpr Shape shape = divided_shape<std::variant<Alternatives...>>();
};

}  // namespace detail
}  // namespace tenure
