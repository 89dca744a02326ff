add_executable(tern-bench-power main.c logs.c)
target_link_libraries(tern-bench-power PRIVATE bench_figures)
add_dependencies(tern-bench-power stencil pic)
