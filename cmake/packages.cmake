# The three packages, which are one library under different compiler flags (docs/compiler-flags.md):
#
#   tenure::tenure  nothing moves. C++ gets no flag, and C those that keep addresses visible.
#   tenure::c       the same, but C++ gets them too, so that it can use the C interface.
#   tenure::moving  both get them, and objects move.
#
# For `p[i - lo]` in a loop, an optimiser may keep only `p - 8*lo`, which points somewhere else. That matters
# only where a word on a stack owns or pins an object. install.cmake gives pkg-config the same flags.

# Against strength reduction, and gcc's regrouping of `p + (i + offset)` as it expands expressions.
set(tenure_gcc_flags "-fno-ivopts -fno-tree-ter")
set(tenure_clang_flags "-mllvm -disable-lsr")
# Clang also hoists `p + offset` out of loops, and has no flag against that. Its overflow check needs the
# undisguised `p` at every access, and in trapping form no run-time library.
set(tenure_clang_check "-fsanitize=pointer-overflow -fsanitize-trap=pointer-overflow")

# Sets `result` to the flags for a comma-separated list of languages.
function(tenure_visible_address_flags result languages)
  string(REPLACE "," ";" languages "${languages}")
  set(flags "")
  foreach(language IN LISTS languages)
    list(APPEND flags "$<$<COMPILE_LANG_AND_ID:${language},GNU>:SHELL:${tenure_gcc_flags}>"
                      "$<$<COMPILE_LANG_AND_ID:${language},Clang>:SHELL:${tenure_clang_flags}>")
    if(NOT ARGN STREQUAL "WITHOUT_CHECK")
      list(APPEND flags "$<$<COMPILE_LANG_AND_ID:${language},Clang>:SHELL:${tenure_clang_check}>")
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# With link-time optimisation clang reduces strength in the linker, which refuses this option at other times.
set(config_lto "$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION_$<UPPER_CASE:$<MAKE_C_IDENTIFIER:$<CONFIG>>>>")
set(lto "$<BOOL:$<IF:$<STREQUAL:${config_lto},>,$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>,${config_lto}>>")
set(lto_option "LINKER:-plugin-opt=-disable-lsr")

# The library serves every kind of program. Its own loops run while nothing moves, so they are spared the check.
tenure_visible_address_flags(library_flags CXX WITHOUT_CHECK)
target_compile_options(tenure PRIVATE ${library_flags})
target_compile_definitions(tenure PRIVATE TENURE_MOVING TENURE_BUILDING_LIBRARY)
target_link_options(tenure PRIVATE "$<$<AND:$<LINK_LANG_AND_ID:CXX,Clang>,${lto}>:${lto_option}>")

# CMake cannot tell whether a link has C in it. So C that clang compiles for tenure::tenure is left out of
# link-time optimisation, and keeps its flags.
tenure_visible_address_flags(c_flags C)
target_compile_options(tenure INTERFACE ${c_flags} "$<$<COMPILE_LANG_AND_ID:C,Clang>:-fno-lto>")
target_compile_definitions(tenure INTERFACE "$<$<COMPILE_LANGUAGE:C>:TENURE_VISIBLE_ADDRESSES>")

add_library(tenure-c INTERFACE)
add_library(tenure::c ALIAS tenure-c)
set_target_properties(tenure-c PROPERTIES EXPORT_NAME c)
tenure_visible_address_flags(cxx_flags CXX)
target_link_libraries(tenure-c INTERFACE tenure)
target_compile_options(tenure-c INTERFACE ${cxx_flags})
target_compile_definitions(tenure-c INTERFACE TENURE_VISIBLE_ADDRESSES)
target_link_options(tenure-c INTERFACE "$<$<AND:$<LINK_LANG_AND_ID:CXX,Clang>,${lto}>:${lto_option}>")

add_library(tenure-moving INTERFACE)
add_library(tenure::moving ALIAS tenure-moving)
set_target_properties(tenure-moving PROPERTIES EXPORT_NAME moving)
target_link_libraries(tenure-moving INTERFACE tenure-c)
target_compile_definitions(tenure-moving INTERFACE TENURE_MOVING)
