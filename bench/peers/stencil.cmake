add_executable(stencil-mpi ${CMAKE_CURRENT_LIST_DIR}/stencil_mpi.c)
target_link_libraries(stencil-mpi PRIVATE stencil_kernel MPI::MPI_C)
