#include <cstdlib>
#include <iostream>

#include "tours.hpp"

int main() {
  std::cout << std::unitbuf;  // the GC log goes to the same place, unbuffered
  if (!tour_heap() || !tour_references() || !tour_addresses()) {
    std::cerr << "That result is wrong.\n";
    return EXIT_FAILURE;
  }
}
