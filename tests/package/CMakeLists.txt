# A project of its own, built by check.sh. It enables only C here, as a C project would.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)

if(TENURE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(tenure GIT_REPOSITORY ${TENURE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(tenure)
else()
  find_package(tenure 0.2 REQUIRED)
endif()

add_executable(consumer-c consumer.c)
target_link_libraries(consumer-c PRIVATE tenure::tenure)

add_executable(consumer-c-moving consumer.c)
target_link_libraries(consumer-c-moving PRIVATE tenure::moving)

if(WITH_CXX)
  add_subdirectory(cxx)
endif()
