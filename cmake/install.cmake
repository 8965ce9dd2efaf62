# Installs the library with its CMake package and pkg-config modules. Both find their files relative to
# themselves, so `cmake --install --prefix` works and the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tenure)

install(TARGETS tenure tenure-c tenure-moving EXPORT tenure-targets)
install(DIRECTORY include/tenure TYPE INCLUDE)
# A gdb with the same prefix loads every file there, with no question of a safe path.
install(FILES ${tenure_printers} DESTINATION ${CMAKE_INSTALL_DATADIR}/gdb/python/gdb/printer)

write_basic_package_version_file(tenure-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT tenure-targets NAMESPACE tenure:: DESTINATION ${package_dir})
install(FILES cmake/tenure-config.cmake ${PROJECT_BINARY_DIR}/tenure-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(NOT BUILD_SHARED_LIBS)
  set(static_dependencies " -lstdc++ -lm -Wl,-z,now") # as the target has them
endif()
if(TENURE_WIDE_FIELDS)
  set(definitions " -DTENURE_WIDE_FIELDS")
endif()
set(clang_flags "${tenure_clang_flags} ${tenure_clang_check} -Qunused-arguments")
foreach(module tenure tenure-c tenure-moving)
  configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# In a specs file, `%<name` drops the option `-name`.
string(REPLACE " -" " %<" dropped_flags " ${clang_flags}")
string(STRIP "${dropped_flags}" dropped_flags)
configure_file(cmake/gcc.specs.in gcc.specs @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gcc.specs DESTINATION ${CMAKE_INSTALL_LIBDIR}/tenure)
