find_package(Threads REQUIRED)

# The twins link this too, so that every side computes and reads with the same machine code.
add_library(bench_work STATIC work.c)
set_target_properties(bench_work PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(bench_work PUBLIC .)
target_link_libraries(bench_work PUBLIC m)

add_library(bench_support STATIC driver/command.c driver/environment.c driver/machine.c)
target_link_libraries(bench_support PUBLIC bench_work PRIVATE PkgConfig::HWLOC)

add_executable(tern-bench-rsh driver/rsh.c)
target_link_libraries(tern-bench-rsh PRIVATE bench_support)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c)
add_executable(tern-bench main.c cases.c ${kernels} peers/floors.c peers/raw_mpi.c
  driver/contest.c driver/launch.c driver/ordeal.c driver/report.c driver/samples.c
  driver/table.c)
target_link_libraries(tern-bench PRIVATE bench_support tern MPI::MPI_C Threads::Threads
  PkgConfig::JANSSON PkgConfig::XXHASH)
target_compile_definitions(tern-bench PRIVATE MPIEXEC="${MPIEXEC_EXECUTABLE}")
# A row of the table names only the fields that it needs.
set_source_files_properties(cases.c PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)

include(peers/charm.cmake)
include(peers/stencil.cmake OPTIONAL)

add_library(bench_figures STATIC driver/figures.c)
target_link_libraries(bench_figures PUBLIC bench_support PkgConfig::JANSSON)
target_compile_definitions(bench_figures PRIVATE MPIEXEC="${MPIEXEC_EXECUTABLE}")
file(GLOB groups CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(group IN LISTS groups)
  cmake_path(GET group PARENT_PATH group)
  add_subdirectory(${group})
  add_dependencies(tern-bench tern-bench-${group})
endforeach()

foreach(program tern-command tern-bench-rsh stencil-mpi stencil pic amr)
  if(TARGET ${program})
    add_dependencies(tern-bench ${program})
  endif()
endforeach()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_executable(test-bench-samples driver/test_samples.c driver/samples.c)
target_link_libraries(test-bench-samples PRIVATE bench_work tern PkgConfig::CMOCKA)
add_test(NAME bench-samples COMMAND test-bench-samples)
set_tests_properties(bench-samples PROPERTIES TIMEOUT 10)

add_test(NAME bench-smoke COMMAND tern-bench --quick)
# A leak in a plug-in that hwloc has unloaded can't be told from one of Tern's.
set_tests_properties(bench-smoke PROPERTIES TIMEOUT 240
  ENVIRONMENT "LSAN_OPTIONS=${leak_options};HWLOC_PLUGINS_PATH=/nonexistent")
