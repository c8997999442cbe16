find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(spirv_cross REQUIRED IMPORTED_TARGET spirv-cross-c-shared)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
# Headers only: the loader is opened at run time, so that its absence gets a helpful message.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_raii.hpp REQUIRED)

# Debian 12's libshaderc.so has unresolved symbols, so there the static archives are linked.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES shaderc)
check_cxx_source_compiles("#include <shaderc/shaderc.h>
  int main() { return shaderc_compiler_initialize() == nullptr; }" SHARED_SHADERC_LINKS)
unset(CMAKE_REQUIRED_LIBRARIES)
if(SHARED_SHADERC_LINKS)
  set(SHADERC_LIBRARIES shaderc SPIRV-Tools-opt SPIRV-Tools)
else()
  set(SHADERC_LIBRARIES -Wl,--start-group shaderc_combined glslang MachineIndependent GenericCodeGen
      OSDependent OGLCompiler HLSL SPIRV SPIRV-Tools-opt SPIRV-Tools -Wl,--end-group)
endif()
