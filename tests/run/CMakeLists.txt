tern_add_program(run-subject subject.c)

# Preloaded into shells and launchers too, which have no sanitizer.
add_library(slow-fsync MODULE slow_fsync.c)
target_compile_options(slow-fsync PRIVATE -fno-sanitize=all)
target_link_options(slow-fsync PRIVATE -fno-sanitize=all)

add_library(supervised STATIC supervised.c sockets.c steering.c)
add_dependencies(supervised tern-command)
target_include_directories(supervised PUBLIC .)
target_link_libraries(supervised PUBLIC test_support PkgConfig::JANSSON)

foreach(topic control ending hosts launch recovery)
  tern_add_test(run-${topic} SOURCES test_${topic}.c LIBRARIES supervised
    PROGRAMS run-subject)
endforeach()
add_dependencies(test-run-ending slow-fsync)
add_dependencies(test-run-recovery stencil)
target_compile_definitions(test-run-ending PRIVATE SLOW_FSYNC="$<TARGET_FILE:slow-fsync>")

tern_add_test(run-policy SOURCES test_policy.c ${PROJECT_SOURCE_DIR}/tools/run/policy.c)
target_include_directories(test-run-policy PRIVATE ${PROJECT_SOURCE_DIR})
