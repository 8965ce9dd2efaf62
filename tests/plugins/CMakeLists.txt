# One plug-in, linked in two ways, and three kinds of host that load copies of it.
foreach(kind open scripted)
  add_library(${kind}-plugin MODULE plugin.cpp)
  target_compile_options(${kind}-plugin PRIVATE -O0) # so that inline functions remain symbols
  target_link_libraries(${kind}-plugin PRIVATE tenure::c)
endforeach()
target_link_options(scripted-plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(plugin-loading OBJECT loading_test.cpp ../support/emulator.cpp)
set_property(SOURCE ../support/emulator.cpp PROPERTY COMPILE_DEFINITIONS TENURE_TEST_EMULATOR="${emulator}")
target_compile_features(plugin-loading PRIVATE cxx_std_20)
target_compile_options(plugin-loading PRIVATE -O0)
target_compile_definitions(plugin-loading PRIVATE OPEN_PLUGIN="$<TARGET_FILE:open-plugin>"
                                                  SCRIPTED_PLUGIN="$<TARGET_FILE:scripted-plugin>")
target_include_directories(plugin-loading PRIVATE ..)
target_link_libraries(plugin-loading PUBLIC GTest::gtest_main)

foreach(host plain using exporting)
  add_executable(plugins-${host}-host-tests)
  target_link_libraries(plugins-${host}-host-tests PRIVATE plugin-loading)
  add_dependencies(plugins-${host}-host-tests open-plugin scripted-plugin)
  discover_tests(plugins-${host}-host)
endforeach()

add_library(plugin-in-host OBJECT plugin.cpp)
target_compile_options(plugin-in-host PRIVATE -O0)
target_link_libraries(plugin-in-host PUBLIC tenure::c)
target_link_libraries(plugins-using-host-tests PRIVATE plugin-in-host)
target_link_libraries(plugins-exporting-host-tests PRIVATE plugin-in-host)
set_target_properties(plugins-exporting-host-tests PROPERTIES ENABLE_EXPORTS ON)
