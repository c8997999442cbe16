find_package(doctest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(gpuprim_tests main.cpp ${test_sources})
target_include_directories(gpuprim_tests PRIVATE .)
target_compile_options(gpuprim_tests PRIVATE -O0)  # a third of the time to build
target_link_libraries(gpuprim_tests PRIVATE gpuprim_core doctest::doctest)
add_test(NAME host COMMAND gpuprim_tests)
