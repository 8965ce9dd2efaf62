# The workloads are compiled once per memory manager, against that manager's collectors/NAME/memory.hpp.
# A peer whose library is missing is not built, and run.py reports it as skipped.

find_package(Threads REQUIRED)

add_library(bench-harness OBJECT harness/arguments.cpp harness/meter.cpp harness/program.cpp harness/stalls.cpp)
target_compile_features(bench-harness PUBLIC cxx_std_20)
target_include_directories(bench-harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench-harness PUBLIC Threads::Threads)
target_compile_definitions(bench-harness PRIVATE
  BENCH_TOOLCHAIN="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, $<CONFIG>")

set_source_files_properties(collectors/tenure/collector.cpp PROPERTIES
  COMPILE_DEFINITIONS BENCH_TENURE_VERSION="${PROJECT_VERSION}")

function(add_bench_program name collector)
  add_executable(${name} collectors/${collector}/collector.cpp ${ARGN})
  target_include_directories(${name} PRIVATE collectors/${collector})
  target_link_libraries(${name} PRIVATE bench-harness)
endfunction()

set(common_workloads
  workloads/main.cpp
  workloads/bytes.cpp
  workloads/cache.cpp
  workloads/gcbench.cpp
  workloads/graph.cpp
  workloads/persistent.cpp
  workloads/queue.cpp
  workloads/scatter.cpp
  workloads/service.cpp
  workloads/splay.cpp
  workloads/trees.cpp)

add_bench_program(bench-tenure tenure ${common_workloads} workloads/full.cpp)
target_compile_definitions(bench-tenure PRIVATE BENCH_CAN_COLLECT)
target_link_libraries(bench-tenure PRIVATE tenure::tenure)

add_bench_program(bench-tenure-moving tenure ${common_workloads} workloads/full.cpp)
target_compile_definitions(bench-tenure-moving PRIVATE BENCH_CAN_COLLECT)
target_link_libraries(bench-tenure-moving PRIVATE tenure::moving)

add_bench_program(bench-tenure-references tenure
  references/main.cpp references/ephemerons.cpp references/references.cpp)
target_link_libraries(bench-tenure-references PRIVATE tenure::tenure)

add_bench_program(bench-tenure-c tenure-c collectors/tenure-c/main.cpp collectors/tenure-c/trees.c)
set_target_properties(bench-tenure-c PROPERTIES C_STANDARD 11)
target_link_libraries(bench-tenure-c PRIVATE tenure::c)

add_subdirectory(everyday)

add_executable(memory-tenure memory/main.cpp)
target_include_directories(memory-tenure PRIVATE collectors/tenure)
target_link_libraries(memory-tenure PRIVATE tenure::tenure)

add_executable(memory-shared_ptr memory/main.cpp)
target_include_directories(memory-shared_ptr PRIVATE collectors/shared_ptr)
target_compile_features(memory-shared_ptr PRIVATE cxx_std_20)
target_compile_definitions(memory-shared_ptr PRIVATE BENCH_ON_LIBC_MALLOC)

# The static library where there is one, which spares Boehm the indirect calls.
find_library(BOEHM_LIBRARY NAMES libgc.a gc)
find_path(BOEHM_INCLUDE_DIR gc/gc.h)
if(BOEHM_LIBRARY AND BOEHM_INCLUDE_DIR)
  add_library(boehm INTERFACE)
  target_compile_definitions(boehm INTERFACE GC_THREADS GC_NO_THREAD_REDIRECTS)
  target_include_directories(boehm SYSTEM INTERFACE ${BOEHM_INCLUDE_DIR})
  target_link_libraries(boehm INTERFACE ${BOEHM_LIBRARY} ${CMAKE_DL_LIBS} Threads::Threads)

  add_bench_program(bench-boehm boehm ${common_workloads} workloads/full.cpp)
  target_compile_definitions(bench-boehm PRIVATE BENCH_CAN_COLLECT)
  target_link_libraries(bench-boehm PRIVATE boehm)
else()
  message(STATUS "Benchmarks: skipping Boehm (libgc-dev is missing)")
endif()

add_subdirectory(compile)
add_subdirectory(lox)

find_package(mimalloc QUIET)
if(mimalloc_FOUND)
  add_bench_program(bench-shared_ptr shared_ptr ${common_workloads})
  target_link_libraries(bench-shared_ptr PRIVATE mimalloc)
else()
  message(STATUS "Benchmarks: skipping shared_ptr (libmimalloc-dev is missing)")
endif()

find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_Interpreter_FOUND)
  add_test(NAME bench-runner
    COMMAND Python3::Interpreter -B -m unittest discover
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endif()
