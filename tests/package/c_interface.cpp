// A user's C++ program that includes the C interface, and so needs the package tenure-c.
#include <tenure/tenure.h>

#include <cstdlib>
#include <tenure/tenure.hpp>

int main() {
  const bool collected = tenure_start("-Xmx16m") && tenure_collect();
  tenure_stop();
  return collected && !tenure::stats().objects_move ? EXIT_SUCCESS : EXIT_FAILURE;
}
