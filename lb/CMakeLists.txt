# The pure side of load balancing: no MPI and no runtime. The balancer that drives it is compiled
# with the runtime.
add_library(tern_lb STATIC
  strategy.c measure.c placement.c rooms.c sort.c evacuate.c error.c
  greedy.c rotate.c spread.c refine.c repack.c swap.c
  graph/graph.c graph/adjacency.c graph/anneal.c
  diffuse/diffuse.c diffuse/mail.c diffuse/tokens.c diffuse/tree.c diffuse/flow.c diffuse/group.c
  diffuse/simulate.c
  case.c trial.c dump.c recording/text.c recording/file.c recording/folder.c recording/merge.c)
set_target_properties(tern_lb PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(tern_lb PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tern_lb PRIVATE PkgConfig::JANSSON PkgConfig::BROTLI PUBLIC m)
if(METIS_LIBRARY)
  target_sources(tern_lb PRIVATE graph/bisect.c graph/partition.c)
  target_link_libraries(tern_lb PRIVATE ${METIS_LIBRARY})
else()
  target_compile_definitions(tern_lb PRIVATE TERN_WITHOUT_METIS)
endif()
