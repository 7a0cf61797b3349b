# Read by CPack for each kind of package. A .deb depends on its libraries; a tarball carries them.
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build} tokmill libraries /)
endif()
