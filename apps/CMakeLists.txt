# A fused multiply-add rounds once, which would make checksums depend on the instruction set.
add_compile_options(-ffp-contract=off)

# tern_add_app(NAME SOURCE...) builds bin/NAME, whose sources can include "common/app.h".
function(tern_add_app name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE app_common app_series)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# What tour.sh needs.
add_custom_target(tour DEPENDS pic tern-command)
