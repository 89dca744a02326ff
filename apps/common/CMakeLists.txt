# The part that needs no Tern, which the plain MPI twins share.
add_library(app_plain STATIC memory.c options.c result.c)
target_include_directories(app_plain PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(app_plain PUBLIC PkgConfig::XXHASH m)

# Objects, not an archive, so that app_fail is always there for app_plain.
add_library(app_common OBJECT app.c progress.c)
target_link_libraries(app_common PUBLIC app_plain tern)

# An archive, so that only the apps that write a series declare its type.
add_library(app_series STATIC series.c)
target_link_libraries(app_series PUBLIC app_plain tern)
