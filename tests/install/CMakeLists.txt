tern_add_test(install-manual SOURCES test_manual.c PROGRAMS tern-command ONCE)

# Built here too, for the warnings and the linter.
tern_add_program(install-user user/user.c)

# A sanitized library would need its flags in the user's program too.
if(TERN_INSTALL AND NOT TERN_SANITIZE)
  tern_add_test(install SOURCES test_install.c PROGRAMS tern tern_static tern-command SECONDS 900 ONCE)
  target_compile_definitions(test-install PRIVATE
    BUILD_DIR="${PROJECT_BINARY_DIR}" CMAKE="${CMAKE_COMMAND}" CPACK="${CMAKE_CPACK_COMMAND}"
    CC="${CMAKE_C_COMPILER}" MPICC="${MPI_C_COMPILER}" LIBDIR="${CMAKE_INSTALL_LIBDIR}")
endif()
