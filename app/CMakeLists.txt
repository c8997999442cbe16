file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/* ${PROJECT_SOURCE_DIR}/configs/profiles/*.json report/page.*)
list(FILTER embedded_files EXCLUDE REGEX "\\.md$")
list(APPEND embedded_files ${CHART_JS})
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded_files}" -DROOT=${PROJECT_SOURCE_DIR}
          -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMENT "Embedding kernels, profiles and the report page"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/app/(main\\.cpp|cli/|backends/cub/)")
add_library(gpuprim_core STATIC ${sources} embedded.cpp)
target_include_directories(gpuprim_core PUBLIC .)
target_include_directories(gpuprim_core SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${VULKAN_INCLUDE_DIR})
target_link_libraries(gpuprim_core
  PUBLIC fmt::fmt
  PRIVATE Boost::filesystem nlohmann_json::nlohmann_json TBB::tbb pugixml::pugixml
          PkgConfig::muparser PkgConfig::spirv_cross PkgConfig::xxhash ${SHADERC_LIBRARIES}
          Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(data/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS GPUPRIM_VERSION="${PROJECT_VERSION}")

if(GPUPRIM_HAS_CUB)
  file(GLOB cub_calls CONFIGURE_DEPENDS backends/cub/*.cu)
  add_library(gpuprim_cub_calls STATIC ${cub_calls})
  target_include_directories(gpuprim_cub_calls PRIVATE .)
  target_sources(gpuprim_core PRIVATE backends/cub/backend.cpp backends/cub/plans.cpp)
  target_link_libraries(gpuprim_core PRIVATE gpuprim_cub_calls CUDA::cudart_static)
else()
  target_sources(gpuprim_core PRIVATE backends/cub/absent.cpp)
endif()

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gpuprim main.cpp ${commands})
target_link_libraries(gpuprim PRIVATE gpuprim_core CLI11::CLI11 spdlog::spdlog)
