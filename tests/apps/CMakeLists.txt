add_library(app_checks STATIC checks.c)
target_link_libraries(app_checks PUBLIC test_support)

# test_NAME.c tests apps/NAME as the target test-NAME. NAME.cmake, if there is one, adds to it.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^test_(.*)\\.c$" "\\1" app ${source})
  tern_add_test(${app} SOURCES ${source} LIBRARIES app_checks PROGRAMS ${app})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${app}.cmake OPTIONAL)
endforeach()
