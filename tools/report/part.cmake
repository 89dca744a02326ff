# A library, so that tests can reach the analysis.
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
list(FILTER sources EXCLUDE REGEX "/report\\.c$")
add_library(tern_reporting STATIC ${sources})
target_link_libraries(tern_reporting PUBLIC tern_link)
target_sources(tern-command PRIVATE ${CMAKE_CURRENT_LIST_DIR}/report.c)
target_link_libraries(tern-command PRIVATE tern_reporting)
