// gdb's printers (cmake/debugger.cmake). They are in this folder since every program links its object file.
#include <cstddef>

#include <tenure/detail/layout.hpp>

#include "gdb_script.hpp"

static_assert(offsetof(tenure_heap_layout, field_base) == 2 * tenure::detail::word_size,
              "FIELD_BASE_WORD in debugger/tenure_printers.py");

asm(".pushsection .debug_gdb_scripts, \"MS\", %progbits, 1\n"
    ".byte " TENURE_GDB_SCRIPT
    "\n"
    ".popsection");
