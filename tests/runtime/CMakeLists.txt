enable_language(CXX)
find_package(Threads REQUIRED)

add_library(scenario OBJECT programs/helpers.c programs/scenario.c programs/survey.c)
target_link_libraries(scenario PUBLIC tern PkgConfig::XXHASH Threads::Threads)

set(features broadcast collection gather object operations reduce schedule send sparse)
foreach(topic IN LISTS features ITEMS faults forwarding process scale)
  tern_add_program(runtime-${topic} programs/${topic}.c)
  target_link_libraries(runtime-${topic} PRIVATE scenario)
endforeach()
list(TRANSFORM features PREPEND runtime-)

tern_add_program(runtime-embedded programs/embedded.c)
target_link_libraries(runtime-embedded PRIVATE MPI::MPI_C)

tern_add_program(runtime-two-languages
  programs/two_languages/client.cpp programs/two_languages/shop.c)
# In the oldest standards that the headers serve.
set_target_properties(runtime-two-languages PROPERTIES C_STANDARD 11 CXX_STANDARD 11)

tern_add_test(runtime-features SOURCES test_features.c PROGRAMS ${features} SECONDS 600)
tern_add_test(runtime-scale SOURCES test_scale.c PROGRAMS runtime-forwarding runtime-scale
  SECONDS 600)
tern_add_test(runtime-process SOURCES test_process.c
  PROGRAMS runtime-embedded runtime-object runtime-process)
tern_add_test(runtime-faults SOURCES test_faults.c PROGRAMS runtime-faults)
tern_add_test(runtime-headers SOURCES test_headers.c PROGRAMS runtime-two-languages)
target_compile_definitions(test-runtime-headers PRIVATE
  C_COMPILER="${CMAKE_C_COMPILER}" CXX_COMPILER="${CMAKE_CXX_COMPILER}")
