add_executable(tern-bench-planning main.c recorded.c mesh.c scale.c)
target_link_libraries(tern-bench-planning PRIVATE tern_lb mesh_serial bench_figures)
