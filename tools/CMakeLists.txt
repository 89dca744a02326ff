# A library, since the scheduler's job files are read with it too.
add_library(tern_option STATIC option.c)
target_link_libraries(tern_option PUBLIC tern_link)

# The target `tern` is the library.
add_executable(tern-command main.c replay/replay.c replay/options.c replay/report.c replay/save.c)
set_target_properties(tern-command PROPERTIES OUTPUT_NAME tern)
target_compile_definitions(tern-command PRIVATE TERN_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(tern-command PRIVATE tern_option tern_lb PkgConfig::JANSSON)

file(GLOB supervision CONFIGURE_DEPENDS agent/*.c control/*.c job/*.c run/*.c)
target_sources(tern-command PRIVATE ${supervision} ../ft/headroom.c)
target_link_libraries(tern-command PRIVATE tern_checkpoint_files tern_link Threads::Threads m)

file(GLOB parts CONFIGURE_DEPENDS */part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
