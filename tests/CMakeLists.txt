# The suites, which are also the prefixes of the test names (`ctest -R '^O2\.'`):
#   unit     the library's internals, folder by folder as in src/
#   O0, O2   the public API, whose inline half is compiled with the user's flags: once unoptimised with its
#            checks on, once as a release would be
#   O3       the same for the presets with link-time optimisation
#   moving-O0, moving-O2, moving-O3
#            the same again in a program that links tenure::moving, with moving/ in place of addresses/
#   mixed    a program that has files of both kinds
#   exact    that reachability is exact, at -O0 and -O3
#   oracle   scripts with HotSpot's output, replayed in both kinds of program (oracle/README.md)
#   tool     the tenure command and its parts
#   model    random programs of both kinds, checked against a shadow graph (model/README.md)
#   protocol a model of how threads are stopped, checked by Spin with each step and without it
#   faults   what the system refuses, and what a host does to the process
#   ownership, moving-ownership
#            what objects hold outside the heap, and how much memory the heap itself takes
#   threads, threads-O0, moving-threads
#            collections beside threads that do nothing to help, stopped at every instruction or in system calls
#   races    what ThreadSanitizer reports; only for the presets that use it
#   moving-faults, moving-races
#            those two in a program that links tenure::moving
#   plugins  shared objects that each link the library, in three kinds of host
#   page     the pages of --html, in headless Chromium and Firefox
#   package  the installed library, as another project sees it
#   fetch    the same by FetchContent, which builds the library once more
set(TENURE_TEST_SUITES
    unit O0 O2 moving-O0 mixed exact oracle model protocol faults moving-faults threads threads-O0
    ownership moving-ownership
    plugins tool page package fetch
    CACHE STRING "The test suites to build")
set(TENURE_MODEL_SEEDS "12;23" CACHE STRING "The first and last seed of the model suite")
set(TENURE_GTEST_SOURCE_DIR "" CACHE PATH "GoogleTest's sources, for a target that has no build of it installed")

if(TENURE_GTEST_SOURCE_DIR)
  set(INSTALL_GTEST OFF)
  add_subdirectory(${TENURE_GTEST_SOURCE_DIR} googletest EXCLUDE_FROM_ALL SYSTEM)
  target_compile_options(gtest PRIVATE -O0) # builds several times faster
  target_compile_options(gmock PRIVATE -O0)
else()
  find_package(GTest REQUIRED CONFIG)
endif()
include(GoogleTest)

set(test_timeout_seconds 120)

set(TENURE_TEST_LIBRARY_FLAGS "" CACHE STRING "Flags for the library alone, to test it built unlike its program")
target_compile_options(tenure PRIVATE ${TENURE_TEST_LIBRARY_FLAGS})

# The verifier reads the whole heap at each pause, on one thread, which times out under gcc's ThreadSanitizer.
# What it does not inline would be linked to a watched copy.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_FLAGS_CHECKED MATCHES "-fsanitize=thread")
  set_source_files_properties(
    ${PROJECT_SOURCE_DIR}/src/collect/verifier.cpp TARGET_DIRECTORY tenure
    PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=thread;-finline-limit=10000" SKIP_UNITY_BUILD_INCLUSION ON)
endif()

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
set_property(SOURCE support/emulator.cpp model/unannotated_steps.cpp
             PROPERTY COMPILE_DEFINITIONS TENURE_TEST_EMULATOR="${emulator}")

function(discover_tests suite)
  gtest_discover_tests(
    ${suite}-tests
    TEST_PREFIX ${suite}.
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT ${test_timeout_seconds}
    NO_PRETTY_VALUES
    PROPERTIES TIMEOUT ${test_timeout_seconds} ENVIRONMENT_MODIFICATION TENURE_OPTIONS=unset:)
endfunction()

function(compile_as_tests target packages)
  tenure_build_by_folder(${target})
  set_target_properties(${target} PROPERTIES C_STANDARD 11)
  target_compile_options(${target} PRIVATE ${ARGN})
  target_compile_definitions(${target} PRIVATE ${tenure_assertions})
  target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/common)
  target_link_libraries(${target} PRIVATE ${packages} GTest::gmock_main)
endfunction()

# C++ that includes tenure.h needs the flags of tenure::c. The other files of a default program get none.
set(includes_c_interface "/embedding/(c_runner|runtime_type)_test\\.cpp$")

function(add_suite suite)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE" "FOLDERS;FLAGS")
  list(TRANSFORM arg_FOLDERS APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
  list(TRANSFORM arg_FOLDERS APPEND /*.c OUTPUT_VARIABLE c_patterns)
  file(GLOB tests CONFIGURE_DEPENDS ${patterns} ${c_patterns})
  if(NOT suite IN_LIST TENURE_TEST_SUITES OR NOT tests)
    return()
  endif()
  file(GLOB support CONFIGURE_DEPENDS support/*.cpp)

  set(c_interface_tests ${tests})
  list(FILTER c_interface_tests INCLUDE REGEX ${includes_c_interface})
  list(FILTER tests EXCLUDE REGEX ${includes_c_interface})

  add_executable(${suite}-tests ${tests} ${support})
  compile_as_tests(${suite}-tests "${arg_PACKAGE}" ${arg_FLAGS})
  if(c_interface_tests)
    add_library(${suite}-c-interface OBJECT ${c_interface_tests})
    compile_as_tests(${suite}-c-interface "${arg_PACKAGE};tenure::c" ${arg_FLAGS})
    target_link_libraries(${suite}-tests PRIVATE ${suite}-c-interface)
  endif()
  discover_tests(${suite})
endfunction()

set(public_api_folders contract containers references embedding inspect)
add_suite(unit PACKAGE tenure::tenure FOLDERS os options log heap roots collect concurrent policy FLAGS -O0)
add_suite(O0 PACKAGE tenure::tenure FOLDERS ${public_api_folders} addresses FLAGS -O0 -UNDEBUG)
add_suite(O2 PACKAGE tenure::tenure FOLDERS ${public_api_folders} addresses FLAGS -O2 -DNDEBUG)
add_suite(O3 PACKAGE tenure::tenure FOLDERS ${public_api_folders} addresses FLAGS -O3 -DNDEBUG)
add_suite(moving-O0 PACKAGE tenure::moving FOLDERS ${public_api_folders} moving FLAGS -O0 -UNDEBUG)
add_suite(moving-O2 PACKAGE tenure::moving FOLDERS ${public_api_folders} moving FLAGS -O2 -DNDEBUG)
add_suite(moving-O3 PACKAGE tenure::moving FOLDERS ${public_api_folders} moving FLAGS -O3 -DNDEBUG)
add_suite(ownership PACKAGE tenure::tenure FOLDERS ownership FLAGS -O1)
add_suite(moving-ownership PACKAGE tenure::moving FOLDERS ownership FLAGS -O1)
add_suite(threads PACKAGE tenure::tenure FOLDERS threads FLAGS -O2 -DNDEBUG)
add_suite(threads-O0 PACKAGE tenure::tenure FOLDERS threads FLAGS -O0 -UNDEBUG)
add_suite(moving-threads PACKAGE tenure::moving FOLDERS threads FLAGS -O2 -DNDEBUG)
add_suite(races PACKAGE tenure::tenure FOLDERS races FLAGS -O1)
add_suite(moving-races PACKAGE tenure::moving FOLDERS races FLAGS -O1)

add_suite(mixed PACKAGE tenure::moving FOLDERS mixed FLAGS -O0 -UNDEBUG)
if(TARGET mixed-tests)
  add_library(mixed-plain-part OBJECT mixed/plain_part.cpp)
  compile_as_tests(mixed-plain-part tenure::tenure -O2)
  target_link_libraries(mixed-tests PRIVATE mixed-plain-part)
endif()

add_suite(faults PACKAGE tenure::tenure FOLDERS faults FLAGS -O0 -DNDEBUG)
add_suite(moving-faults PACKAGE tenure::moving FOLDERS faults FLAGS -O0 -DNDEBUG)
foreach(target faults-tests moving-faults-tests)
  if(TARGET ${target})
    # The linker redirects only the calls of a static library.
    target_sources(${target} PRIVATE faults/refusal.cpp)
    foreach(call mmap mremap madvise pthread_create write link)
      target_link_options(${target} PRIVATE LINKER:--wrap=${call})
    endforeach()
  endif()
endforeach()

# The same tests of malloc's memory, under the other allocators.
if(ownership IN_LIST TENURE_TEST_SUITES AND NOT CMAKE_CXX_FLAGS_CHECKED MATCHES "-fsanitize" AND NOT emulator)
  foreach(allocator jemalloc mimalloc)
    add_test(NAME ownership.under_${allocator} COMMAND ownership-tests --gtest_filter=MallocMemory.*)
    set_tests_properties(
      ownership.under_${allocator}
      PROPERTIES TIMEOUT ${test_timeout_seconds} FAIL_REGULAR_EXPRESSION "cannot be preloaded"
                 ENVIRONMENT_MODIFICATION "TENURE_OPTIONS=unset:;LD_PRELOAD=set:lib${allocator}.so.2")
  endforeach()
endif()

# Never built here. The linter needs to know how the package test's own project would compile them.
file(GLOB package_sources CONFIGURE_DEPENDS package/*.c package/*.cpp)
add_library(package-sources OBJECT EXCLUDE_FROM_ALL ${package_sources})
target_link_libraries(package-sources PRIVATE tenure::moving)

if(plugins IN_LIST TENURE_TEST_SUITES)
  add_subdirectory(plugins)
endif()

# Each case of refused.cpp must fail to compile with one error, and with these words in no more lines than these.
function(add_refusal case words most_lines)
  add_test(NAME O0.Refused.${case}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/contract/check_refusal.sh ${words} ${most_lines}
                   ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include -D${case}
                   ${CMAKE_CURRENT_SOURCE_DIR}/contract/refused.cpp)
endfunction()

if(O0 IN_LIST TENURE_TEST_SUITES)
  add_library(refused-without-a-case OBJECT contract/refused.cpp)
  target_link_libraries(refused-without-a-case PRIVATE tenure::tenure)
  add_refusal(COPIED_FIELD "Write Root" 12)
  add_refusal(COPIED_CONTAINER "Write a reference" 12)
  add_refusal(TEXT_FOR_STRING "Write make_string" 12)
  add_refusal(ROOT_ELEMENT "A Root cannot be inside the heap" 20)
  add_refusal(KEY_WITHOUT_HASH "The key has no std::hash" 25)
  add_refusal(WRONG_ARGUMENTS "no public constructor that takes these arguments" 20)
  add_refusal(ABSTRACT_CLASS "The class is abstract" 20)
  add_refusal(WRONG_ELEMENT "A Field takes a Root" 35)
  add_refusal(LISTED_REFERENCE "A reference is a managed object of its own" 40)
  add_refusal(CONSTRUCTED_ALTERNATIVE "cannot be the value of an optional or a variant" 40)
  add_refusal(TENURE_MOVING "pointers to them have no order" 30)
endif()

if(O0 IN_LIST TENURE_TEST_SUITES AND NOT emulator)
  add_executable(debuggee debugger/debuggee.cpp)
  target_compile_options(debuggee PRIVATE -O0 -g)
  target_link_libraries(debuggee PRIVATE tenure::tenure)
  add_test(NAME O0.Debugger.Printers
           COMMAND gdb -batch -nx -iex "add-auto-load-safe-path ${PROJECT_BINARY_DIR}"
                   -x ${CMAKE_CURRENT_SOURCE_DIR}/debugger/test_printers.py $<TARGET_FILE:debuggee>)
  # By its output, since gdb succeeds even if the script does not run.
  set_tests_properties(O0.Debugger.Printers PROPERTIES TIMEOUT ${test_timeout_seconds} PASS_REGULAR_EXPRESSION "\nOK\n")
endif()

function(add_refused_store case message)
  add_test(NAME O0.RefusedStore.${case}
           COMMAND ${CMAKE_C_COMPILER} -std=c11 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include -DTENURE_VISIBLE_ADDRESSES
                   -D${case} ${CMAKE_CURRENT_SOURCE_DIR}/embedding/refused/stores.c)
  set_tests_properties(O0.RefusedStore.${case} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${message}")
endfunction()

if(O0 IN_LIST TENURE_TEST_SUITES)
  add_library(stores-without-a-case OBJECT embedding/refused/stores.c)
  target_link_libraries(stores-without-a-case PRIVATE tenure::c)
  add_refused_store(DOUBLE_IN_WORD "would convert this value")
  add_refused_store(WORD_IN_DOUBLE "would convert this value")
  add_refused_store(NARROW_SLOT "needs a slot of 8 bytes")
endif()

if(exact IN_LIST TENURE_TEST_SUITES)
  foreach(level O0 O3)
    add_executable(exact-${level}-tests references/exactness_test.cpp)
    target_compile_options(exact-${level}-tests PRIVATE -${level} -DNDEBUG)
    target_link_libraries(exact-${level}-tests PRIVATE tenure::tenure GTest::gtest_main)
    discover_tests(exact-${level})
  endforeach()
endif()

function(add_oracle_test name options)
  add_test(NAME oracle.${name} COMMAND ${ARGN})
  set_tests_properties(oracle.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "TENURE_OPTIONS=${options}")
endfunction()

function(add_oracle target prefix package)
  file(GLOB sources CONFIGURE_DEPENDS oracle/*.cpp)
  add_executable(${target} ${sources})
  tenure_build_by_folder(${target})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE ${package})

  # Helpers join collections as small as these only under -XX:+VerifyHeap.
  file(GLOB cases CONFIGURE_DEPENDS oracle/cases/*.case)
  add_oracle_test(${prefix}one_worker "-XX:ParallelGCThreads=1" ${target} ${cases})
  add_oracle_test(${prefix}four_workers "-XX:ParallelGCThreads=4" ${target} ${cases})
  add_oracle_test(${prefix}verified_one_worker "-XX:+VerifyHeap -XX:ParallelGCThreads=1" ${target} ${cases})
  add_oracle_test(${prefix}verified_four_workers "-XX:+VerifyHeap -XX:ParallelGCThreads=4" ${target} ${cases})
  add_oracle_test(${prefix}concurrent_in_steps "-XX:+VerifyHeap -XX:ParallelGCThreads=1" ${target} --concurrent
                  ${cases})
  add_oracle_test(${prefix}concurrent_in_background "-XX:ParallelGCThreads=4" ${target} --concurrent ${cases})
endfunction()

if(oracle IN_LIST TENURE_TEST_SUITES)
  add_oracle(oracle-replay "" tenure::tenure)
  add_oracle(moving-oracle-replay moving. tenure::moving)
  add_oracle_test(differences_and_bad_input "" ${CMAKE_CURRENT_SOURCE_DIR}/oracle/check_errors.sh
                  $<TARGET_FILE:oracle-replay> ${CMAKE_CROSSCOMPILING_EMULATOR})
endif()

if(tool IN_LIST TENURE_TEST_SUITES AND TARGET tenure-command)
  file(GLOB tool_tests CONFIGURE_DEPENDS tool/*.cpp)
  add_executable(tool-tests ${tool_tests})
  tenure_build_by_folder(tool-tests)
  add_dependencies(tool-tests tenure-command)
  target_compile_options(tool-tests PRIVATE -O0)
  target_compile_definitions(tool-tests PRIVATE TENURE_COMMAND="$<TARGET_FILE:tenure-command>"
                                                TENURE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_include_directories(tool-tests PRIVATE .)
  target_link_libraries(tool-tests PRIVATE tenure-analysis tenure::tenure GTest::gmock_main)
  discover_tests(tool)

  # The programs whose heaps the tests dump, with whichever `java` is on PATH.
  find_package(Java 17 REQUIRED COMPONENTS Development)
  include(UseJava)
  set(CMAKE_JAVA_COMPILE_FLAGS --release 17)
  file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS tool/java/*.java)
  add_jar(scenarios ${scenarios})
  add_dependencies(tool-tests scenarios)
  target_compile_definitions(tool-tests PRIVATE TENURE_SCENARIOS_JAR="$<TARGET_PROPERTY:scenarios,JAR_FILE>")

  add_executable(sample-heap tool/tenure_dumps/sample_heap.cpp)
  target_compile_options(sample-heap PRIVATE -O0)
  target_link_libraries(sample-heap PRIVATE tenure::tenure)
  add_dependencies(tool-tests sample-heap)
  find_file(TENURE_VISUALVM_HEAP_JAR org-graalvm-visualvm-lib-jfluid-heap.jar
            PATHS /usr/share/visualvm/visualvm/modules NO_CMAKE_FIND_ROOT_PATH)
  target_compile_definitions(tool-tests PRIVATE SAMPLE_HEAP="$<TARGET_FILE:sample-heap>"
                                                VISUALVM_HEAP_JAR="${TENURE_VISUALVM_HEAP_JAR}")
endif()

function(add_model_test name options)
  add_test(NAME model.${name} COMMAND ${ARGN})
  set_tests_properties(model.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "TENURE_OPTIONS=${options}")
endfunction()

function(add_model target prefix package)
  file(GLOB sources CONFIGURE_DEPENDS model/*.cpp)
  add_executable(${target} ${sources} embedding/context.c)
  tenure_build_by_folder(${target})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE ${package})
  add_model_test(${prefix}fixed_seeds "" ${target} seeds ${TENURE_MODEL_SEEDS})
endfunction()

if(model IN_LIST TENURE_TEST_SUITES)
  add_model(model-test "" tenure::tenure)
  add_model(moving-model-test moving. tenure::moving)
endif()

if(protocol IN_LIST TENURE_TEST_SUITES)
  set(check ${CMAKE_CURRENT_SOURCE_DIR}/protocol/check.sh)
  add_test(NAME protocol.two_threads COMMAND ${check} 1)
  add_test(NAME protocol.three_threads COMMAND ${check} 2)
  file(STRINGS protocol/door.pml lines REGEX "WITHOUT_[A-Z]")
  string(REGEX MATCHALL "WITHOUT_[A-Z0-9_]+" steps "${lines}")
  foreach(step IN LISTS steps)
    string(TOLOWER ${step} name)
    add_test(NAME protocol.fails_${name} COMMAND ${check} 1 ${step})
  endforeach()
endif()

function(has_selenium result python)
  execute_process(COMMAND ${python} -c "import selenium" RESULT_VARIABLE failure ERROR_QUIET)
  if(failure)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(page IN_LIST TENURE_TEST_SUITES AND TARGET tenure-command)
  find_program(PYTHON_WITH_SELENIUM python3 VALIDATOR has_selenium)
  foreach(browser chromium firefox)
    add_test(NAME page.in_${browser} COMMAND ${PYTHON_WITH_SELENIUM} -B -m unittest
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/page)
    set_tests_properties(
      page.in_${browser}
      PROPERTIES TIMEOUT 600 ENVIRONMENT "TENURE_COMMAND=$<TARGET_FILE:tenure-command>;TENURE_BROWSER=${browser}")
  endforeach()
endif()

function(add_package_test method)
  add_test(NAME package.${method} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${method}
                                          ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(
    package.${method}
    PROPERTIES TIMEOUT 600
               RESOURCE_LOCK install_manifest
               ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CMAKE=${CMAKE_COMMAND}"
               ENVIRONMENT_MODIFICATION TENURE_OPTIONS=unset:)
endfunction()

# Configuring with these options must fail, and with these words.
function(add_unsupported_platform name message)
  add_test(NAME package.refuses_${name}
           COMMAND ${CMAKE_COMMAND} --fresh -S ${PROJECT_SOURCE_DIR} -B unsupported/${name} -G ${CMAKE_GENERATOR}
                   -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} ${ARGN})
  set_tests_properties(package.refuses_${name} PROPERTIES PASS_REGULAR_EXPRESSION
                                                          "CMake Error[^\n]*\n *Tenure needs ${message}")
endfunction()

if(package IN_LIST TENURE_TEST_SUITES)
  add_unsupported_platform(another_system "64-bit Linux.*target is 64-bit FreeBSD on x86_64"
                           -DCMAKE_SYSTEM_NAME=FreeBSD -DCMAKE_SYSTEM_PROCESSOR=x86_64)
  add_unsupported_platform(another_processor "64-bit Linux.*target is 64-bit Linux on riscv64"
                           -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=riscv64)
  add_unsupported_platform(another_standard_library "glibc and libstdc" -DCMAKE_CXX_FLAGS=-nostdinc++)
  add_package_test(find_package)
  add_package_test(pkg_config)
  add_package_test(cpack)
endif()
if(fetch IN_LIST TENURE_TEST_SUITES)
  add_package_test(fetch_content)
endif()
