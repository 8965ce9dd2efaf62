# `cpack` in the build directory makes a .deb and a tarball of what `cmake --install` installs.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Tenure project")
set(CPACK_PACKAGE_DESCRIPTION "A generational, parallel garbage collector for C++ and for language runtimes,
with Java's soft, weak and phantom references, queues, finalizers and cleaners.
Objects keep their addresses, unless a program asks for copying and compaction.")
set(CPACK_PACKAGE_FILE_NAME tenure-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})

set(CPACK_DEBIAN_PACKAGE_NAME libtenure-dev)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6-dev, libstdc++-12-dev | libstdc++-dev")
if(TARGET tenure-command)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # the versions of fmt and zlib that the command was linked with
endif()

include(CPack)
