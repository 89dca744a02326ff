file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/runtime/link/")
file(GLOB controllers CONFIGURE_DEPENDS ../lb/balancer*.c ../lb/meta*.c ../ft/*.c
                                        ../power/controller*.c)
list(FILTER controllers EXCLUDE REGEX "/ft/(part|disk)\\.c$")

# The job's socket, of which the tern command needs both ends too.
file(GLOB link CONFIGURE_DEPENDS link/*.c)
add_library(tern_link STATIC ${link})
set_target_properties(tern_link PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(tern_link PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tern_link PUBLIC PkgConfig::JANSSON m)

# The objects are a target of their own so that unit tests can reach hidden functions.
add_library(tern_objects OBJECT ${sources} ${controllers})
set_target_properties(tern_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                              C_VISIBILITY_PRESET hidden)
target_include_directories(tern_objects PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
# Wide loads of fields that were just stored one by one stall, and cost a local hop a fifth of its time.
target_compile_options(tern_objects PRIVATE -fno-plt -fno-semantic-interposition
                                            -fno-tree-slp-vectorize)
set_source_files_properties(model/address.c PROPERTIES COMPILE_OPTIONS -ftree-slp-vectorize)
target_link_libraries(tern_objects PUBLIC tern_lb tern_link tern_power tern_checkpoint_files
                                          MPI::MPI_C PkgConfig::HWLOC PkgConfig::XXHASH
                                          PkgConfig::JANSSON Threads::Threads ${CMAKE_DL_LIBS} m)
if(UNWIND_FOUND)
  target_link_libraries(tern_objects PUBLIC PkgConfig::UNWIND)
else()
  set_source_files_properties(crash.c PROPERTIES COMPILE_DEFINITIONS TERN_WITHOUT_UNWIND)
endif()

add_library(tern SHARED)
add_library(Tern::tern ALIAS tern)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(tern PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports})
target_link_libraries(tern PRIVATE tern_objects)
target_link_options(tern PRIVATE LINKER:-Bsymbolic-functions LINKER:--version-script=${exports})
target_include_directories(tern PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
