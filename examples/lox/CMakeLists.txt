function(add_lox_test program name options script)
  add_test(NAME ${program}.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/${script} $<TARGET_FILE:${program}> ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(${program}.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "TENURE_OPTIONS=${options}")
endfunction()

function(add_lox program package)
  add_executable(${program} error.c intern.c interpreter.c lexer.c main.c natives.c node.c object.c parser.c print.c
                            scope.c source.c stack.c table.c)
  set_target_properties(${program} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_definitions(${program} PRIVATE _POSIX_C_SOURCE=200809L)
  target_link_libraries(${program} PRIVATE ${package} m)

  set(stress "-XX:StressInterval=1 -XX:+VerifyHeap")
  add_lox_test(${program} default "" run.sh language compile_errors runtime_errors)
  add_lox_test(${program} stress ${stress} run.sh language compile_errors runtime_errors)
  add_lox_test(${program} limits "" limits.sh)
  add_lox_test(${program} limits_stress ${stress} limits.sh)
  add_lox_test(${program} small_heap -Xmx16m run.sh small_heap)
endfunction()

add_lox(lox tenure::tenure)
add_lox(lox-moving tenure::moving)
