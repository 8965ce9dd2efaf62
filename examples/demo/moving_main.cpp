// Objects move only if every file in the process allows it, so this part of the demo is a program of its own.
#include <cstdlib>
#include <iostream>

#include <tenure/tenure.hpp>

#include "tours.hpp"

int main() {
  std::cout << std::unitbuf;  // the GC log goes to the same place, unbuffered
  if (!tenure::stats().objects_move || !tour_addresses() || !tour_heap()) {
    std::cerr << "That result is wrong.\n";
    return EXIT_FAILURE;
  }
}
