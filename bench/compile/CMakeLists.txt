# run.py times the compiler on these two programs. The targets give them compile commands, for the linter.

add_executable(compile-tenure tenure.cpp)
target_link_libraries(compile-tenure PRIVATE tenure::tenure)

add_executable(compile-twin twin.cpp)
target_compile_features(compile-twin PRIVATE cxx_std_20)

# One word a line. It leaves out any launcher, since a cache would answer in the compiler's place.
file(GENERATE OUTPUT command.txt
     CONTENT "${CMAKE_CXX_COMPILER}\n-std=c++20\n-O2\n-I${PROJECT_SOURCE_DIR}/include\n-c\n")
