# The `tenure` command. Folders depend one way: io <- graph <- hprof <- leaks, hprof <- viewer, io <- gclog,
# io <- page, all <- cli. Any of them may use ../common.
foreach(package CLI11 fmt nlohmann_json ZLIB)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endforeach()
# Older ones cannot compile libstdc++'s std::ranges::subrange.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  list(APPEND missing "gcc or clang 16")
endif()
if(missing)
  list(JOIN missing ", " missing)
  string(CONCAT advice "The tenure command cannot be built without ${missing}. On Debian or Ubuntu it needs "
                "libcli11-dev libfmt-dev nlohmann-json3-dev zlib1g-dev.")
  if(TENURE_BUILD_COMMAND STREQUAL "AUTO")
    message(WARNING "${advice} Only the library will be built.")
    return()
  endif()
  message(FATAL_ERROR "${advice}")
endif()

include(page/templates.cmake)

file(GLOB_RECURSE analysis_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER analysis_sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(tenure-analysis STATIC ${analysis_sources})
tenure_build_by_folder(tenure-analysis)
target_compile_features(tenure-analysis PUBLIC cxx_std_20)
target_include_directories(tenure-analysis PUBLIC . ${PROJECT_SOURCE_DIR}/common PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tenure-analysis PUBLIC fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB Threads::Threads)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(tenure-analysis PRIVATE -mpopcnt)  # each reference is looked up by counting bits
endif()

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tenure-command ${command_sources})
tenure_build_by_folder(tenure-command)
set_target_properties(tenure-command PROPERTIES OUTPUT_NAME tenure)
target_link_libraries(tenure-command PRIVATE tenure-analysis CLI11::CLI11)
# CLI11 takes long to optimise and runs once.
set_source_files_properties(cli/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0
                                                    COMPILE_DEFINITIONS TENURE_VERSION_STRING="${PROJECT_VERSION}")

if(TENURE_INSTALL)
  install(TARGETS tenure-command)
endif()
