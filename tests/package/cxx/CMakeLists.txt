enable_language(CXX)
add_compile_options(-O2)

add_executable(consumer-cxx ../consumer.cpp)
target_link_libraries(consumer-cxx PRIVATE tenure::tenure)

add_executable(c-interface ../c_interface.cpp)
target_link_libraries(c-interface PRIVATE tenure::c)

add_library(moving-part OBJECT ../moving.cpp)
target_link_libraries(moving-part PUBLIC tenure::moving)
add_library(plain-part OBJECT ../plain_part.cpp)
target_link_libraries(plain-part PUBLIC tenure::tenure)

add_executable(moving)
target_link_libraries(moving PRIVATE moving-part)
add_executable(mixed)
target_link_libraries(mixed PRIVATE moving-part plain-part)
