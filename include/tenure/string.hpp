#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <ostream>
#include <string_view>
#include <type_traits>

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/container.hpp>
#include <tenure/detail/pointer.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/root.hpp>

namespace tenure {

class String;

namespace detail {

template <class T>
concept ManagedStringPointer = ManagedPointer<T> && PointsAs<typename T::element_type, const String>;

template <class T>
concept ManagedText = std::same_as<T, String> || ManagedStringPointer<T>;

// Characters in any form: one char, a literal, a std::string, a String, or a pointer to a String that is not
// null.
template <class T>
concept Text = ManagedText<T> || std::same_as<T, char> || std::same_as<T, String*> ||
               std::same_as<T, const String*> || std::convertible_to<const T&, std::string_view>;

template <Text T>
std::string_view view_of(const T& text) {
  if constexpr (std::convertible_to<const T&, std::string_view>) {
    return text;
  } else if constexpr (std::same_as<T, char>) {
    return {&text, 1};
  } else {
    return text->view();
  }
}

}  // namespace detail

// Immutable bytes in one managed object, followed by a NUL. They may contain NULs too.
//
// Strings compare by content, but pointers to them by identity: write `*left == *right`. A view or c_str()
// is a raw pointer: it is valid for as long as the String has an owner (but see docs/moving.md).
class String : public detail::Indexable<String, const char, const char*, const char*> {
 public:
  using traits_type = std::char_traits<char>;
  static constexpr std::size_t npos = std::string_view::npos;

  String() = delete;                      // Write make_string("text"), and Field<String> for a member.
  explicit String(const char*) = delete;  // Write make_string("text"), and Field<String> for a member.
  String(const String&) = delete;         // Write a reference, a Root or a std::string.
  String& operator=(const String&) = delete;

  // Lets make<String>(...) stand for make_string(...).
  template <detail::Text... Parts>
  static Root<String> tenure_make(const Parts&... parts) {
    return join({detail::view_of(parts)...});
  }

  [[nodiscard]] std::size_t size() const { return size_with_nul_ - 1; }
  [[nodiscard]] std::size_t length() const { return size(); }

  [[nodiscard]] const char* data() const { return Layout::elements(this); }
  [[nodiscard]] const char* c_str() const { return data(); }
  [[nodiscard]] const char* begin() const { return data(); }
  [[nodiscard]] const char* end() const { return data() + size(); }
  const char& operator[](std::size_t index) const { return data()[index]; }

  [[nodiscard]] std::string_view view() const { return {data(), size()}; }
  operator std::string_view() const { return view(); }

  // ---- As in std::string, with any text for an argument ----

  [[nodiscard]] Root<String> substr(std::size_t position = 0, std::size_t count = npos) const {
    return join({view().substr(position, count)});
  }
  std::size_t copy(char* to, std::size_t count, std::size_t position = 0) const {
    return view().copy(to, count, position);
  }

  [[nodiscard]] bool starts_with(const detail::Text auto& text) const {
    return view().starts_with(detail::view_of(text));
  }
  [[nodiscard]] bool ends_with(const detail::Text auto& text) const {
    return view().ends_with(detail::view_of(text));
  }
  [[nodiscard]] bool contains(const detail::Text auto& text) const { return find(text) != npos; }

  [[nodiscard]] int compare(const auto&... args) const { return view().compare(plain(args)...); }
  [[nodiscard]] std::size_t find(const auto&... args) const { return view().find(plain(args)...); }
  [[nodiscard]] std::size_t rfind(const auto&... args) const { return view().rfind(plain(args)...); }
  [[nodiscard]] std::size_t find_first_of(const auto&... args) const {
    return view().find_first_of(plain(args)...);
  }
  [[nodiscard]] std::size_t find_last_of(const auto&... args) const {
    return view().find_last_of(plain(args)...);
  }
  [[nodiscard]] std::size_t find_first_not_of(const auto&... args) const {
    return view().find_first_not_of(plain(args)...);
  }
  [[nodiscard]] std::size_t find_last_not_of(const auto&... args) const {
    return view().find_last_not_of(plain(args)...);
  }

  friend bool operator==(const String& left, const String& right) { return left.view() == right.view(); }
  friend bool operator==(const String& left, std::string_view right) { return left.view() == right; }

  friend std::strong_ordering operator<=>(const String& left, const String& right) {
    return left.view() <=> right.view();
  }
  friend std::strong_ordering operator<=>(const String& left, std::string_view right) {
    return left.view() <=> right;
  }

  friend std::ostream& operator<<(std::ostream& out, const String& string) { return out << string.view(); }

 private:
  using Layout = detail::Sequence<String, char>;

  // What std::string_view takes in place of `argument`.
  template <class Argument>
  static decltype(auto) plain(const Argument& argument) {
    if constexpr (detail::Text<Argument> && !std::is_convertible_v<const Argument&, const char*> &&
                  !std::same_as<Argument, char>) {
      return detail::view_of(argument);
    } else {
      return argument;
    }
  }

  static Root<String> join(std::initializer_list<std::string_view> parts) {
    std::size_t size = 0;
    for (const std::string_view part : parts) size += part.size();

    String* const storage = Layout::allocate(size + 1);  // zeroed, so the NUL is there
    Root<String> string(storage);
    detail::Construction construction(storage);
    char* next = Layout::elements(storage);
    for (const std::string_view part : parts) next += part.copy(next, part.size());
    construction.finish();
    return string;
  }

  std::size_t size_with_nul_;  // written by the allocator
};

// A String of all the parts, in one allocation: make_string("Hello, ", user->name, "!").
template <detail::Text... Parts>
Root<String> make_string(const Parts&... parts) {
  return String::tenure_make(parts...);
}

template <detail::Text Left, detail::Text Right>
  requires(detail::ManagedText<Left> || detail::ManagedText<Right>)
Root<String> operator+(const Left& left, const Right& right) {
  return make_string(left, right);
}

}  // namespace tenure

// Equal to the hash of its view.
template <>
struct std::hash<tenure::String> : std::hash<std::string_view> {};
