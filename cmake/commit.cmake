# Script: writes OUTPUT, a C++ source that defines tool_commit() for the checkout at ROOT. The file
# is left alone while the commit stays the same, so that nothing is rebuilt.
if(EXISTS ${ROOT}/.git)
  execute_process(COMMAND git -C ${ROOT} describe --always --abbrev=40 --dirty --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#include \"base/version.hpp\"
std::string gpuprim::tool_commit() { return \"${commit}\"; }
")
