add_executable(tern-bench-commands main.c files.c growth.c live.c ../resizing/job.c)
target_link_libraries(tern-bench-commands PRIVATE bench_figures)
add_dependencies(tern-bench-commands tern-bench-resized observed-ring queens tern-command)
