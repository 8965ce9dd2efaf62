# Each lesson is one program, and ctest compares what it prints with expected/NAME.txt.
set(lessons
    shared_ptr_cycle
    eden_to_old
    four_strengths
    soft_cache
    finalizer_rescue
    phantom_states
    native_memory
    thread_local
    leaked_screen)

function(add_example_test name)
  add_test(NAME example.${name} COMMAND ${ARGN})
  set_tests_properties(example.${name} PROPERTIES TIMEOUT 120 ENVIRONMENT_MODIFICATION TENURE_OPTIONS=unset:)
endfunction()

foreach(lesson IN LISTS lessons)
  add_executable(example-${lesson} ${lesson}.cpp)
  target_link_libraries(example-${lesson} PRIVATE tenure::tenure)
  add_example_test(
    ${lesson} ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:example-${lesson}>
    -DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/expected/${lesson}.txt -P ${CMAKE_CURRENT_SOURCE_DIR}/check_output.cmake)
endforeach()

# Its lesson is the leak.
set_property(TEST example.shared_ptr_cycle APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)

# The tour prints timings, so it checks its own results and reports by its exit status.
add_executable(tenure-demo demo/main.cpp demo/address_tour.cpp demo/heap_tour.cpp demo/reference_tour.cpp)
target_link_libraries(tenure-demo PRIVATE tenure::tenure)
add_example_test(demo tenure-demo)

add_executable(tenure-demo-moving demo/moving_main.cpp demo/address_tour.cpp demo/heap_tour.cpp)
target_link_libraries(tenure-demo-moving PRIVATE tenure::moving)
add_example_test(demo_moving tenure-demo-moving)

if(TARGET tenure-command)
  add_example_test(leaked_screen_dump example-leaked_screen leaked_screen.hprof)
  add_example_test(leaked_screen_report tenure-command leaks leaked_screen.hprof)
  set_tests_properties(example.leaked_screen_dump PROPERTIES FIXTURES_SETUP leaked_screen)
  set_tests_properties(
    example.leaked_screen_report
    PROPERTIES FIXTURES_REQUIRED leaked_screen
               PASS_REGULAR_EXPRESSION "\n1 leak suspect.*settings screen.*to cut: [^\n]*EventBus::listeners\n")
endif()

add_subdirectory(lox)

include(page_examples.cmake)
add_page_examples(README.md)
add_page_examples(docs/guide.md STRESS)
add_page_examples(docs/from-shared-ptr.md)
add_page_examples(docs/pauses.md)
add_page_examples(docs/moving.md STRESS PACKAGES moving)
add_page_examples(docs/embedding.md STRESS PACKAGES tenure moving)
add_page_examples(docs/inspecting.md STRESS)
