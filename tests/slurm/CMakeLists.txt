tern_add_test(slurm SOURCES test_slurm.c cluster.c LIBRARIES supervised
  PROGRAMS run-subject stencil ONCE)

tern_add_test(slurm-counts SOURCES test_counts.c ${PROJECT_SOURCE_DIR}/tools/run/slurm_counts.c
  LIBRARIES tern_link)
target_include_directories(test-slurm-counts PRIVATE ${PROJECT_SOURCE_DIR})
