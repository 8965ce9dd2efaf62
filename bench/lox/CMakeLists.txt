# The interpreter of examples/lox, built from the same source on Tenure and on Boehm's collector.

file(GLOB lox_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/lox/*.c)

function(add_bench_lox name)
  add_executable(${name} ${lox_sources} peak_rss.c ${ARGN})
  set_target_properties(${name} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON)
  target_compile_definitions(${name} PRIVATE _POSIX_C_SOURCE=200809L)
  target_link_libraries(${name} PRIVATE m)
endfunction()

add_bench_lox(bench-lox-tenure)
target_link_libraries(bench-lox-tenure PRIVATE tenure::tenure)

if(TARGET boehm)
  add_bench_lox(bench-lox-boehm boehm/objects.c boehm/roots.c boehm/start.c boehm/weak.c)
  target_include_directories(bench-lox-boehm PRIVATE boehm)
  target_link_libraries(bench-lox-boehm PRIVATE boehm)
endif()
