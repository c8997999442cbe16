cmake_minimum_required(VERSION 3.24)
project(gpuprim VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Benchmarks and validates GPU primitives on Vulkan")

set(GPUPRIM_CUB AUTO CACHE STRING "Build the CUB baseline: ON, OFF, or AUTO where there is an NVIDIA GPU")
set(GPUPRIM_CCCL_DIR "" CACHE PATH "The headers of a CCCL to use in place of the toolkit's")
option(GPUPRIM_WERROR "Treat compiler warnings as errors" OFF)
option(GPUPRIM_SANITIZE "Build with ASan, UBSan and libFuzzer; needs Clang" OFF)
option(GPUPRIM_UNITY "Compile the sources of each folder as one file" ON)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initializers leave out the members that keep their defaults.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${GPUPRIM_WERROR}>>:-Werror>")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in std::string's own code (its bug 105329).
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()

include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/sanitize.cmake)
include(cmake/unity.cmake)
add_subdirectory(app)
include(cmake/package.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
