add_library(lb_test_cases STATIC cases.c)
target_link_libraries(lb_test_cases PUBLIC tern_lb test_support)

foreach(name measure strategies refine graph diffuse)
  tern_add_test(lb-${name} SOURCES test_${name}.c LIBRARIES lb_test_cases)
endforeach()
tern_add_test(lb-load-data SOURCES test_load_data.c
  LIBRARIES lb_test_cases PkgConfig::JANSSON PkgConfig::BROTLI)
tern_add_test(lb-replay SOURCES test_replay.c
  LIBRARIES lb_test_cases PkgConfig::JANSSON PROGRAMS tern-command)

tern_add_test(lb-no-memory SOURCES test_no_memory.c LIBRARIES lb_test_cases)
target_link_options(test-lb-no-memory PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=mmap)
