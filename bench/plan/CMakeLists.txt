add_executable(tern-bench-plan main.c recorded.c mesh.c scale.c)
target_link_libraries(tern-bench-plan PRIVATE tern_lb mesh_serial PkgConfig::JANSSON)
