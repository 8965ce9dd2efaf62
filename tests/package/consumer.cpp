// A user's C++ program: sees only the installed headers and library. It keeps addresses where no collector
// looks, so it is right only if nothing moves.
#include <cstddef>
#include <cstdlib>
#include <tenure/tenure.hpp>
#include <vector>

int main() {
  const tenure::Heap heap(tenure::Options::parse("-Xmx64m -XX:StressInterval=1"));
  constexpr std::size_t count = 100;
  const tenure::Root owners = tenure::make_array<tenure::Field<std::size_t>>(count);
  std::vector<const std::size_t*> borrowed;
  for (std::size_t index = 0; index < count; ++index) {
    owners[index] = tenure::make<std::size_t>(index);
    borrowed.push_back(owners[index].get());
  }
  tenure::collect();

  for (std::size_t index = 0; index < count; ++index) {
    if (borrowed[index] != owners[index].get() || *borrowed[index] != index) return EXIT_FAILURE;
  }
  return tenure::stats().objects_move ? EXIT_FAILURE : EXIT_SUCCESS;
}
