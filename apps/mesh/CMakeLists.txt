# The part that needs no Tern, which the tests link too.
add_library(mesh_serial STATIC cut.c domain.c graph.c graph_read.c)
target_link_libraries(mesh_serial PUBLIC app_plain ${METIS_LIBRARY})

tern_add_app(mesh main.c part.c)
target_link_libraries(mesh PRIVATE mesh_serial)
