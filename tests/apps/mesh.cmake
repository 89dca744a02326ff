tern_add_test(mesh-graph SOURCES mesh_graph.c LIBRARIES mesh_serial app_common)
