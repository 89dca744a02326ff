pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# tern_add_program(NAME SOURCES...)
# A Tern program for tests to launch, as build/bin/NAME.
function(tern_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tern m)
endfunction()

# tern_add_test(NAME SOURCES ... [LIBRARIES ...] [PROGRAMS targets it launches] [SECONDS limit]
#               [ONCE])
# A cmocka test, as build/bin/test-NAME, with support/ on its include path. ONCE keeps a slow test that
# no choice of MPI or sanitizer bears on out of the runs for those.
function(tern_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ONCE SECONDS "SOURCES;LIBRARIES;PROGRAMS")
  if(NOT arg_SECONDS)
    set(arg_SECONDS 300)
  endif()
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE test_support ${arg_LIBRARIES})
  if(arg_PROGRAMS)
    add_dependencies(test-${name} ${arg_PROGRAMS})
  endif()
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${arg_SECONDS})
  if(arg_ONCE)
    set_tests_properties(${name} PROPERTIES LABELS once)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
