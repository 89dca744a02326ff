# cmake --install, and the Debian package. Installed files find each other by relative paths, so a
# prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# An MPI from outside the system's folders must still be found.
set_target_properties(tern tern-command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(tern-command PROPERTIES EXPORT_NAME command)
install(TARGETS tern tern_static tern-command EXPORT Tern
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tern USE_SOURCE_PERMISSIONS
        PATTERN tern.1 EXCLUDE)
install(FILES docs/tern.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES tools/tern.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME tern)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tern)
install(EXPORT Tern NAMESPACE Tern:: FILE TernConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(TernConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TernConfigVersion.cmake DESTINATION ${config_folder})

function(tern_install_pkg_config pc_name pc_libs)
  file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
  file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/tern.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

tern_install_pkg_config(tern [[-L${libdir} -Wl,-rpath,${libdir} -ltern]])
# With -ltern, a linker would take the shared library.
list(TRANSFORM system_libraries REPLACE "^([^-/].*)" "-l\\1" OUTPUT_VARIABLE flags)
list(JOIN flags " " flags)
tern_install_pkg_config(tern-static "\${libdir}/libtern.a ${flags}")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tern)
set(CPACK_PACKAGE_CONTACT "The Tern project")
set(CPACK_PACKAGE_DESCRIPTION "A C library and a command that balance a program's objects over MPI
ranks, and carry it through crashes and changes of size.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# The launcher, which no library's package brings.
if("mpich" IN_LIST MPI_C_LIB_NAMES)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
endif()
include(CPack)
