# Script: writes OUTPUT, a C++ source that defines embedded_file() for FILES, named relative to ROOT
# or, outside it, by their last part.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH name ${ROOT} ${file})
  if(name MATCHES "^\\.\\./")
    get_filename_component(name ${file} NAME)
  endif()
  string(APPEND entries "  if (path == \"${name}\") return R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"
std::optional<std::string_view> gpuprim::embedded_file(std::string_view path) {
${entries}  return std::nullopt;
}
")
