# With GPUPRIM_UNITY, the sources of each folder are compiled as one file. scripts/lint asks for
# this, because clang-tidy spends most of its time on the headers that they share.
function(unite_each_folder target)
  set_target_properties(
    ${target} PROPERTIES UNITY_BUILD ${GPUPRIM_UNITY} UNITY_BUILD_MODE GROUP
                         UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
