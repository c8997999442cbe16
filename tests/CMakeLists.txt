find_package(doctest REQUIRED)

add_library(gpuprim_readers STATIC fuzz/readers.cpp)
target_include_directories(gpuprim_readers PUBLIC .)
target_compile_options(gpuprim_readers PUBLIC -O0)  # a third of the time to build
target_link_libraries(gpuprim_readers PUBLIC gpuprim_tune gpuprim_gate)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(gpuprim_tests main.cpp ${test_sources})
target_link_libraries(gpuprim_tests PRIVATE gpuprim_readers doctest::doctest)
use_precompiled_headers(gpuprim_tests)
unite_each_folder(gpuprim_tests ${test_sources})
add_test(NAME host COMMAND gpuprim_tests)

# Compiled in every build, so that the linter sees it.
add_library(gpuprim_fuzz_main OBJECT fuzz/fuzz_main.cpp)
target_link_libraries(gpuprim_fuzz_main PUBLIC gpuprim_readers)
if(GPUPRIM_SANITIZE)
  add_executable(gpuprim_fuzz)
  target_link_libraries(gpuprim_fuzz PRIVATE gpuprim_fuzz_main)
  target_link_options(gpuprim_fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_library(gpuprim_test_layer MODULE layer/layer.cpp layer/pretence.cpp)
target_include_directories(gpuprim_test_layer SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
set_target_properties(gpuprim_test_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY layer)
configure_file(layer/layer.json layer/layer.json COPYONLY)

add_executable(gpuprim_occupancy tools/occupancy.cpp)
target_link_libraries(gpuprim_occupancy PRIVATE gpuprim_readers)
