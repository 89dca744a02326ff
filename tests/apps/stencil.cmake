# stencil's own objects, with a fault put in at link time.
tern_add_app(stencil-faulty stencil_faults.c $<TARGET_OBJECTS:stencil>)
target_link_libraries(stencil-faulty PRIVATE stencil_kernel)
target_link_options(stencil-faulty PRIVATE -Wl,--wrap=stencil_unpack)
add_dependencies(test-stencil stencil-faulty stencil-mpi)
