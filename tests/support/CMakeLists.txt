add_executable(watch-rank watch_rank.c)

add_library(test_support STATIC assertions.c environment.c launch.c text.c)
add_dependencies(test_support watch-rank)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC PkgConfig::CMOCKA m)
target_compile_definitions(test_support PUBLIC
  BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  MPIEXEC="${MPIEXEC_EXECUTABLE}"
  LEAK_OPTIONS="${leak_options}")

add_executable(plain-mpi plain_mpi.c)
target_link_libraries(plain-mpi PRIVATE MPI::MPI_C)
tern_add_test(harness SOURCES test_harness.c PROGRAMS plain-mpi)
