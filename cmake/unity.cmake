# The sources of each folder are compiled as one file, because the compiler and clang-tidy spend most
# of their time on the headers that they share. So names that are local to a file must differ within
# its folder.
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
