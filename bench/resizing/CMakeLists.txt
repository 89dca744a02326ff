add_executable(tern-bench-resized subject.c)
target_link_libraries(tern-bench-resized PRIVATE tern bench_work)

add_executable(tern-bench-resizing main.c job.c ../peers/floors.c)
target_link_libraries(tern-bench-resizing PRIVATE bench_figures Threads::Threads)
add_dependencies(tern-bench-resizing tern-bench-resized tern-bench-rsh tern-command)
