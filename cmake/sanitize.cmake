# The build with ASan, UBSan and libFuzzer.
if(GPUPRIM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS -g1
                      -Wno-deprecated-declarations)
  add_link_options(${sanitizers})

  # CMake precompiles headers only for a target that has a source file.
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(gpuprim_precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(gpuprim_precompiled PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(
    gpuprim_precompiled PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional> <map>
    <optional> <ranges> <set> <span> <sstream> <variant> <fmt/format.h> <nlohmann/json.hpp>)
endif()

# Only the sanitized build precompiles headers. The ordinary build has to show a missing #include,
# and clang-tidy reads its commands.
function(use_precompiled_headers target)
  if(GPUPRIM_SANITIZE)
    target_precompile_headers(${target} REUSE_FROM gpuprim_precompiled)
  endif()
endfunction()
