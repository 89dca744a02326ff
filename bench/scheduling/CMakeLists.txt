add_executable(tern-bench-scheduling main.c)
target_link_libraries(tern-bench-scheduling PRIVATE tern_sched bench_figures)
