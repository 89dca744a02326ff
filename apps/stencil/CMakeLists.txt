# Needs no Tern, so that the plain MPI twin runs the very same code.
add_library(stencil_kernel STATIC kernel.c problem.c)
target_link_libraries(stencil_kernel PUBLIC app_plain)

tern_add_app(stencil main.c)
target_link_libraries(stencil PRIVATE stencil_kernel)
