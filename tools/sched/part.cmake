find_package(ZLIB REQUIRED)

# The decisions and the file readers, which tests and benchmarks link too.
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/core/*.c)
add_library(tern_sched STATIC ${sources})
target_link_libraries(tern_sched PUBLIC tern_option tern_link ZLIB::ZLIB PRIVATE PkgConfig::XXHASH)

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(tern-command PRIVATE ${sources})
target_link_libraries(tern-command PRIVATE tern_sched)
