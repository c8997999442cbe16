# `cmake --install`, and the Debian package that `cpack` builds.
include(GNUInstallDirs)
install(TARGETS gpuprim)
install(TARGETS gpuprim_recorder DESTINATION lib/gpuprim)
install(DIRECTORY configs kernels DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuprim USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs results TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gpuprim developers" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "gpuprim times scan, reduce, sorts and other primitives on a Vulkan device,
and checks every output against a CPU reference.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The loader is opened at run time, so dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS vulkan-validationlayers)
include(CPack)
