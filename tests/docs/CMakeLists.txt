# The test builds these with the tutorial's own commands. This holds them to the project's warnings.
file(GLOB steps CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/tutorial/*.c)
add_library(tutorial OBJECT ${steps})
target_link_libraries(tutorial PRIVATE tern MPI::MPI_C)

tern_add_test(docs SOURCES test_docs.c markdown.c PROGRAMS tern)
target_compile_definitions(test-docs PRIVATE
  BUILD_DIR="${PROJECT_BINARY_DIR}"
  CC="${CMAKE_C_COMPILER}"
  MPICC="${MPI_C_COMPILER}"
  SANITIZE="$<$<BOOL:${TERN_SANITIZE}>:-fsanitize=address,undefined>")
