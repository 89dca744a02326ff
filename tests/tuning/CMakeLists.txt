foreach(name search tuner parts)
  tern_add_test(tuning-${name} SOURCES test_${name}.c curves.c LIBRARIES tern_objects SECONDS 60)
endforeach()

tern_add_program(tuning-ring ring.c)
enable_language(CXX)
tern_add_program(tuning-embedder embedder.cpp)
target_link_libraries(tuning-embedder PRIVATE MPI::MPI_C)
target_compile_definitions(tuning-embedder PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

tern_add_test(tuning-jobs SOURCES test_jobs.c events.c ${PROJECT_SOURCE_DIR}/tools/control/request.c
              LIBRARIES supervised checkpoint_harvest tern_link
              PROGRAMS tuning-ring tuning-embedder queens)
