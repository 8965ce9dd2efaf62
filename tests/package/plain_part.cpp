// Built without the moving package. Linking it into a moving program keeps every object in place.
#include <tenure/tenure.hpp>

tenure::Root<int> make_number(int value) { return tenure::make<int>(value); }
