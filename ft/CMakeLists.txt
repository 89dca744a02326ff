# Checkpoint files, which the tern command handles too. The rest is compiled with the runtime.
add_library(tern_checkpoint_files STATIC part.c disk.c)
set_target_properties(tern_checkpoint_files PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                       C_VISIBILITY_PRESET hidden)
target_include_directories(tern_checkpoint_files PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tern_checkpoint_files PUBLIC PkgConfig::XXHASH)
