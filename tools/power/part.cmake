file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(tern-command PRIVATE ${sources})
target_link_libraries(tern-command PRIVATE tern_power)
