/* Tells the library how each file that uses Tenure was compiled. Not for direct use.
 *
 * The packages define these beside the compiler flags that make them true:
 *
 *   TENURE_VISIBLE_ADDRESSES  the optimiser keeps an undisguised pointer to each object in use
 *   TENURE_MOVING             that, and the code allows for objects that move
 *
 * Inline functions differ by them, and a linker may pick either version. That is safe: where both exist,
 * nothing moves. */
#ifndef TENURE_DETAIL_BUILD_KIND_H
#define TENURE_DETAIL_BUILD_KIND_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, misc-use-anonymous-namespace): this is C */
#ifdef __cplusplus
extern "C" {
#endif

#if defined(TENURE_MOVING) && !defined(TENURE_VISIBLE_ADDRESSES)
#define TENURE_VISIBLE_ADDRESSES
#endif

enum tenure_build_kind { TENURE_BUILT_PLAIN, TENURE_BUILT_WITH_VISIBLE_ADDRESSES, TENURE_BUILT_MOVING };

void tenure_note_build(enum tenure_build_kind kind);

/* Makes dlclose leave the shared object that holds `address` in place. */
void tenure_keep_loaded(const void* address);

/* The library suits every kind of program. Other files speak up before any ordinary initialiser runs. */
#ifndef TENURE_BUILDING_LIBRARY
__attribute__((constructor(101))) static void tenure_note_this_file(void) {
#if defined(__PIC__) && !defined(__PIE__)
  static const char in_this_file = 0;
  tenure_keep_loaded(&in_this_file);
#endif
#if defined(TENURE_MOVING)
  tenure_note_build(TENURE_BUILT_MOVING);
#elif defined(TENURE_VISIBLE_ADDRESSES)
  tenure_note_build(TENURE_BUILT_WITH_VISIBLE_ADDRESSES);
#else
  tenure_note_build(TENURE_BUILT_PLAIN);
#endif
}
#endif

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, misc-use-anonymous-namespace) */

#endif
