# One library for each layer. A layer sees its own headers, and those of the layers that it names
# and of all below them. Any other #include is not found, so includes can only point down.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/app/(backends/cub/|cli/main.cpp)")
  set(view ${CMAKE_CURRENT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  add_library(gpuprim_${name} STATIC ${sources})
  target_include_directories(gpuprim_${name} PUBLIC ${view})
  use_precompiled_headers(gpuprim_${name})
  unite_each_folder(gpuprim_${name} ${sources})
  list(TRANSFORM ARGN PREPEND gpuprim_ OUTPUT_VARIABLE below)
  target_link_libraries(gpuprim_${name} PUBLIC ${below})
endfunction()

add_layer(base)
add_layer(os base)
add_layer(data os)
add_layer(plan data)
add_layer(shaders plan)
add_layer(backends shaders)
add_layer(primitives plan)
add_layer(planner primitives)
add_layer(manifest planner shaders)
add_layer(experiment manifest)
add_layer(measure experiment backends)
add_layer(report measure)
add_layer(check report)
add_layer(tune check)
add_layer(gate report)
add_layer(export report)
add_layer(capture measure)
add_layer(campaign gate capture)
add_layer(cli campaign tune export)

target_link_libraries(gpuprim_base PUBLIC fmt::fmt PRIVATE TBB::tbb PkgConfig::muparser)
target_link_libraries(gpuprim_os PRIVATE Threads::Threads)
target_link_libraries(gpuprim_data PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash
                      PkgConfig::zip)
target_include_directories(gpuprim_data SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(gpuprim_shaders PRIVATE PkgConfig::spirv_cross ${SHADERC_LIBRARIES})
target_include_directories(gpuprim_backends SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
target_link_libraries(gpuprim_backends PRIVATE ${CMAKE_DL_LIBS} ${SHADERC_LIBRARIES})
target_link_libraries(gpuprim_primitives PRIVATE Boost::headers Threads::Threads)
target_link_libraries(gpuprim_experiment PUBLIC nlohmann_json::nlohmann_json)
target_link_libraries(gpuprim_report PRIVATE pugixml::pugixml)
target_link_libraries(gpuprim_campaign PRIVATE spdlog::spdlog)
target_link_libraries(gpuprim_cli PRIVATE CLI11::CLI11)

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/*.comp ${PROJECT_SOURCE_DIR}/kernels/*.glsl
     ${PROJECT_SOURCE_DIR}/configs/profiles/*.json report/page/* export/c/*)
list(APPEND embedded_files ${CHART_JS})
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded_files}" -DROOT=${PROJECT_SOURCE_DIR}
          -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding kernels, profiles, the report page and the exported C"
  VERBATIM)
add_custom_target(
  gpuprim_commit
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=commit.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/commit.cmake
  BYPRODUCTS commit.cpp
  VERBATIM)
target_sources(gpuprim_base PRIVATE embedded.cpp commit.cpp)
set_source_files_properties(base/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS GPUPRIM_VERSION="${PROJECT_VERSION}")

if(GPUPRIM_HAS_CUB)
  file(GLOB_RECURSE cub_calls CONFIGURE_DEPENDS primitives/*.cu)
  target_sources(gpuprim_primitives PRIVATE ${cub_calls})
  target_compile_definitions(gpuprim_primitives PRIVATE GPUPRIM_HAS_CUB=1)
  target_sources(gpuprim_backends PRIVATE backends/cub/backend.cpp backends/cub/harness.cu)
  target_link_libraries(gpuprim_backends PRIVATE CUDA::cudart_static)
else()
  target_sources(gpuprim_backends PRIVATE backends/cub/absent.cpp)
endif()

add_executable(gpuprim cli/main.cpp)
target_link_libraries(gpuprim PRIVATE gpuprim_cli)

# The Vulkan layer of `capture`. It is loaded into other programs, which may bring an older C++
# library, so it has its own and exports one function.
file(GLOB recorder_sources CONFIGURE_DEPENDS recorder/*.cpp)
add_library(gpuprim_recorder MODULE ${recorder_sources})
unite_each_folder(gpuprim_recorder ${recorder_sources})
target_include_directories(gpuprim_recorder SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${xxhash_INCLUDE_DIRS})
target_link_libraries(gpuprim_recorder PRIVATE nlohmann_json::nlohmann_json)
target_link_options(gpuprim_recorder PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete
                    LINKER:--gc-sections LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/recorder/exports.map)
set_target_properties(gpuprim_recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gpuprim gpuprim_recorder)

include(GNUInstallDirs)
file(RELATIVE_PATH recorder_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/lib/gpuprim)
target_compile_definitions(gpuprim_capture PRIVATE GPUPRIM_RECORDER_FOLDER="${recorder_folder}")
