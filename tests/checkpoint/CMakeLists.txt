add_library(checkpoint_parts STATIC parts.c)
target_link_libraries(checkpoint_parts PUBLIC PkgConfig::XXHASH)
add_library(checkpoint_harvest STATIC harvest.c)
target_link_libraries(checkpoint_harvest PUBLIC checkpoint_parts test_support)

add_library(checkpoint_zoo OBJECT format1/zoo.c)
target_include_directories(checkpoint_zoo PRIVATE ${PROJECT_SOURCE_DIR}/include)
tern_add_program(checkpoint-zoo $<TARGET_OBJECTS:checkpoint_zoo>)
tern_add_program(checkpoint-zoo-extended programs/additions.c $<TARGET_OBJECTS:checkpoint_zoo>)
tern_add_test(checkpoint-state SOURCES test_state.c LIBRARIES checkpoint_harvest
              PROGRAMS checkpoint-zoo checkpoint-zoo-extended)

tern_add_test(checkpoint-apps SOURCES test_apps.c LIBRARIES checkpoint_harvest
              PROGRAMS pic stencil mesh amr queens)

tern_add_program(checkpoint-scribe programs/scribe.c)
tern_add_test(checkpoint-disk SOURCES test_disk.c LIBRARIES checkpoint_harvest
              PROGRAMS checkpoint-scribe)

tern_add_program(checkpoint-embedder programs/embedder.c)
target_link_libraries(checkpoint-embedder PRIVATE MPI::MPI_C)
tern_add_test(checkpoint-builds SOURCES test_builds.c LIBRARIES checkpoint_harvest
              PROGRAMS checkpoint-embedder)
foreach(build first newer older larger reordered other_payload wider_config renamed_type
              renamed_entry renamed_idle_entry renamed_reducer renamed_config)
  string(TOUPPER BUILD_${build} macro)
  tern_add_program(checkpoint-build-${build} programs/builds.c)
  target_compile_definitions(checkpoint-build-${build} PRIVATE ${macro})
  add_dependencies(test-checkpoint-builds checkpoint-build-${build})
endforeach()

tern_add_test(checkpoint-limits LIBRARIES checkpoint_harvest SOURCES test_limits.c
              ${PROJECT_SOURCE_DIR}/ft/headroom.c ${PROJECT_SOURCE_DIR}/ft/interval.c)
target_include_directories(test-checkpoint-limits PRIVATE ${PROJECT_SOURCE_DIR})

add_library(checkpoint_annex OBJECT programs/annex.c)
target_include_directories(checkpoint_annex PRIVATE ${PROJECT_SOURCE_DIR}/include)
tern_add_program(checkpoint-annex $<TARGET_OBJECTS:checkpoint_annex>)
tern_add_test(checkpoint-forged SOURCES test_forged.c LIBRARIES checkpoint_harvest
              PROGRAMS checkpoint-zoo checkpoint-annex)

add_library(checkpoint_fuzzer OBJECT programs/fuzz.c programs/mutate.c)
target_link_libraries(checkpoint_fuzzer PRIVATE tern_objects checkpoint_parts)
foreach(program zoo annex)
  add_executable(checkpoint-fuzz-${program} $<TARGET_OBJECTS:checkpoint_${program}>)
  target_link_libraries(checkpoint-fuzz-${program} PRIVATE checkpoint_fuzzer tern_objects)
  target_link_options(checkpoint-fuzz-${program} PRIVATE
                      LINKER:--wrap=recovery_run,--wrap=output_restore,--wrap=fail)
endforeach()
tern_add_test(checkpoint-fuzz SOURCES test_fuzz.c LIBRARIES checkpoint_harvest
              PROGRAMS checkpoint-fuzz-zoo checkpoint-fuzz-annex checkpoint-zoo checkpoint-annex)
