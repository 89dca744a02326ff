add_executable(tern-bench-tuning main.c)
target_link_libraries(tern-bench-tuning PRIVATE bench_figures)
add_dependencies(tern-bench-tuning stencil)
