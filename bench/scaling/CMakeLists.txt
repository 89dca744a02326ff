# The job links the runtime's objects, so that the linker can put the counters between them.
add_executable(tern-bench-scaled subject.c counters.c)
target_link_libraries(tern-bench-scaled PRIVATE tern_objects)
foreach(function world_open pause_resume MPI_Isend scheduler_receive
        malloc calloc realloc free memory_pages munmap)
  target_link_options(tern-bench-scaled PRIVATE LINKER:--wrap=${function})
endforeach()

add_executable(tern-bench-cluster-rsh rsh.c)
target_link_libraries(tern-bench-cluster-rsh PRIVATE bench_figures)

add_executable(tern-bench-scaling main.c cluster.c job.c)
target_link_libraries(tern-bench-scaling PRIVATE bench_figures)
add_dependencies(tern-bench-scaling tern-bench-scaled tern-bench-cluster-rsh tern-bench-rsh
                 tern-command)
