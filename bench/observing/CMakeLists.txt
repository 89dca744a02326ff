add_executable(observed-ring ring.c)
target_link_libraries(observed-ring PRIVATE tern)

add_executable(tern-bench-observing main.c)
target_link_libraries(tern-bench-observing PRIVATE bench_figures)
add_dependencies(tern-bench-observing observed-ring stencil)
