/* Stores that do not compile. With none of the macros defined, this file does. */
#include <tenure/tenure.h>

struct Slots {
  uint64_t word;
  double number;
  uint32_t half;
};

void store(struct Slots* slots) {
#if defined(DOUBLE_IN_WORD)
  TENURE_STORE(slots->word, 2.5);
#elif defined(WORD_IN_DOUBLE)
  TENURE_STORE(slots->number, slots->word);
#elif defined(NARROW_SLOT)
  TENURE_STORE(slots->half, 1);
#else
  TENURE_STORE(slots->number, 2.5);
#endif
}
