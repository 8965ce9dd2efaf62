# Apart, since C needs compiler flags that C++ programs do without.
add_library(everyday-c OBJECT c_interface.c)
set_target_properties(everyday-c PROPERTIES C_STANDARD 11)
target_link_libraries(everyday-c PRIVATE tenure::c)

add_executable(bench-everyday main.cpp containers.cpp objects.cpp pointers.cpp references.cpp)
target_include_directories(bench-everyday PRIVATE ..)
target_link_libraries(bench-everyday PRIVATE everyday-c tenure::tenure)
