# Puts gdb's printers into the library, static or shared, so that they follow it into every program. gdb runs
# what it finds in the section .debug_gdb_scripts: the byte 4 for Python, a line with a name, the text and a NUL.
set(tenure_printers ${PROJECT_SOURCE_DIR}/debugger/tenure_printers.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tenure_printers})
file(READ ${tenure_printers} script)
string(HEX "tenure_printers\nexec(r'''${script}''', {})\n" script) # with globals of its own
string(REGEX REPLACE ".." "0x\\0," script "04${script}")
file(CONFIGURE OUTPUT generated/gdb_script.hpp CONTENT "#define TENURE_GDB_SCRIPT \"${script}0\"\n")
target_include_directories(tenure PRIVATE ${PROJECT_BINARY_DIR}/generated)
