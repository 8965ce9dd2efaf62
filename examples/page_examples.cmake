# add_page_examples(docs/PAGE.md [STRESS] [PACKAGES name...]) builds the code of a Markdown page and runs it as tests.
#
# Blocks fenced as `c` or `cpp` are joined, each language apart, until one defines main: that ends a program.
# If only blank lines part that block from one fenced as `text`, the program must print exactly that. Fence a
# fragment as `C` or `c++` to leave it out. With STRESS, each program also runs with a collection at every
# allocation. It is built once for each of the PACKAGES, such as `moving` for tenure::moving; by default, `tenure`.

# Leaves an unchanged file alone, so that configuring again rebuilds nothing.
function(write_if_different file content)
  file(WRITE ${file}.new "${content}")
  file(COPY_FILE ${file}.new ${file} ONLY_IF_DIFFERENT)
endfunction()

function(add_page_program name package language code text_after stress)
  if(NOT package STREQUAL "tenure")
    string(APPEND name -${package})
  endif()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/pages/${name})
  write_if_different(${stem}.${language} "${code}")
  add_executable(page-${name} ${stem}.${language})
  set_target_properties(page-${name} PROPERTIES C_STANDARD 11)
  target_compile_options(page-${name} PRIVATE -UNDEBUG)
  target_link_libraries(page-${name} PRIVATE tenure::${package})

  set(command $<TARGET_FILE:page-${name}>)
  if(text_after MATCHES "^\n+```text\n(([^`]|`[^`])*)```")
    write_if_different(${stem}.txt "${CMAKE_MATCH_1}")
    set(command ${CMAKE_COMMAND} -DPROGRAM=${command} -DEXPECTED=${stem}.txt -P
                ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_output.cmake)
  endif()
  add_test(NAME page.${name} COMMAND ${command})
  set_tests_properties(page.${name} PROPERTIES TIMEOUT 120 ENVIRONMENT_MODIFICATION TENURE_OPTIONS=unset:)
  if(stress)
    add_test(NAME page.${name}.stress COMMAND ${command})
    set_tests_properties(page.${name}.stress PROPERTIES TIMEOUT 120
                         ENVIRONMENT "TENURE_OPTIONS=-XX:StressInterval=1 -XX:+VerifyHeap")
  endif()
endfunction()

function(add_page_examples page)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRESS" "" "PACKAGES")
  if(NOT arg_PACKAGES)
    set(arg_PACKAGES tenure)
  endif()
  set(path ${PROJECT_SOURCE_DIR}/${page})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  cmake_path(GET page STEM page_name)
  file(READ ${path} rest)
  set(line 1)
  set(programs 0)
  set(code_c "")
  set(code_cpp "")

  while(rest MATCHES "\n```(c|cpp)\n")
    set(fence "${CMAKE_MATCH_0}")
    set(language ${CMAKE_MATCH_1})
    take_through("${fence}" prose)
    string(APPEND code_${language} "#line ${line} \"${path}\"\n") # errors then point at the page
    take_through("\n```" block)
    string(APPEND code_${language} "${block}\n")
    if(block MATCHES "int main\\(")
      math(EXPR programs "${programs} + 1")
      foreach(package IN LISTS arg_PACKAGES)
        add_page_program(${page_name}-${programs} ${package} ${language} "${code_${language}}" "${rest}" ${arg_STRESS})
      endforeach()
      set(code_${language} "")
    endif()
  endwhile()

  if(programs EQUAL 0 OR NOT "${code_c}${code_cpp}" STREQUAL "")
    message(FATAL_ERROR "${page}: the last block of each language must define main")
  endif()
endfunction()

# Moves the text before `marker` from the caller's `rest` to `result`, drops the marker, and advances `line`.
function(take_through marker result)
  string(FIND "${rest}" "${marker}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "${page}:${line}: the block is not closed")
  endif()
  string(SUBSTRING "${rest}" 0 ${position} ${result})
  string(LENGTH "${${result}}${marker}" taken)
  string(SUBSTRING "${rest}" ${taken} -1 rest)
  string(REGEX MATCHALL "\n" line_ends "${${result}}${marker}")
  list(LENGTH line_ends lines)
  math(EXPR line "${line} + ${lines}")
  return(PROPAGATE ${result} rest line)
endfunction()
