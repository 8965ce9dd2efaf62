cmake_minimum_required(VERSION 3.25)
project(
  tenure
  VERSION 0.2.0
  DESCRIPTION "The JVM's memory manager as a C++20 library"
  LANGUAGES C CXX)

include(cmake/platform.cmake)

option(TENURE_WIDE_FIELDS "Make a Field 8 bytes instead of 4, for heaps above 14 GiB" OFF)
option(TENURE_ASSERTIONS "Check the library's own invariants, as a Debug build does anyway" OFF)
option(TENURE_INSTALL "Provide the install rules and cpack" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  set(TENURE_BUILD_COMMAND AUTO CACHE STRING "Build the tenure command: ON, OFF, or AUTO (if its libraries are found)")
endif()
option(TENURE_BUILD_TESTS "Build the tests (needs GoogleTest and pkg-config)" OFF)
option(TENURE_BUILD_FUZZERS "Build the fuzz targets (needs clang and libFuzzer)" OFF)
option(TENURE_BUILD_EXAMPLES "Build the examples" OFF)
option(TENURE_BUILD_BENCH "Build the benchmarks (needs Boehm's collector and mimalloc)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wimplicit-fallthrough)

include(GNUInstallDirs)
include(cmake/unity.cmake)
find_package(Threads REQUIRED)

file(GLOB_RECURSE tenure_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(tenure ${tenure_sources})
add_library(tenure::tenure ALIAS tenure)
tenure_build_by_folder(tenure)
set_source_files_properties(src/lifecycle/keep_loaded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set_target_properties(
  tenure PROPERTIES POSITION_INDEPENDENT_CODE ON
                    VERSION ${PROJECT_VERSION}
                    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# The compiler has no ID in a project that enables only C, where the feature would be an error.
target_compile_features(tenure PRIVATE cxx_std_20 INTERFACE "$<$<CXX_COMPILER_ID:GNU,Clang>:cxx_std_20>")
target_include_directories(
  tenure
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src common)
# With NDEBUG in any build, so that the program's own setting alone decides on the checks for misuse.
target_compile_definitions(tenure PRIVATE NDEBUG TENURE_VERSION_STRING="${PROJECT_VERSION}")
set(tenure_assertions $<$<OR:$<BOOL:${TENURE_ASSERTIONS}>,$<CONFIG:Debug>>:TENURE_ASSERTIONS>)
target_compile_definitions(tenure PRIVATE ${tenure_assertions})
target_compile_definitions(tenure PUBLIC $<$<BOOL:${TENURE_WIDE_FIELDS}>:TENURE_WIDE_FIELDS>)
# A parent project that names no build type still gets a fast collector.
target_compile_options(tenure PRIVATE $<$<CONFIG:>:-O2> -fno-semantic-interposition -fvisibility-inlines-hidden)
# The loader would share gcc's inline variables between plug-ins whose copies of the library are otherwise separate.
target_compile_options(tenure PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_link_libraries(tenure PUBLIC Threads::Threads)
if(BUILD_SHARED_LIBS)
  # The library has threads and a signal handler that outlive any dlclose.
  target_link_options(tenure PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,nodelete)
  set_property(TARGET tenure PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
else()
  target_link_libraries(tenure INTERFACE $<$<LINK_LANGUAGE:C>:stdc++> $<$<LINK_LANGUAGE:C>:m>)
  # Or a plug-in's calls might be bound to a copy of the library that is loaded later, and its data to its own.
  target_link_options(tenure INTERFACE LINKER:-z,now)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Compaction counts mark bits for every pointer it updates, and workers prefetch what they are about to lock.
  target_compile_options(tenure PRIVATE -mpopcnt -mprfchw)
endif()

include(cmake/debugger.cmake)
include(cmake/packages.cmake)
if(TENURE_BUILD_COMMAND)
  add_subdirectory(tool)
endif()
if(TENURE_INSTALL)
  include(cmake/install.cmake)
endif()
if(TENURE_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(TENURE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TENURE_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(TENURE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TENURE_BUILD_BENCH)
  add_subdirectory(bench)
endif()
