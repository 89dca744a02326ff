target_link_libraries(test-pic PRIVATE PkgConfig::XXHASH)

# pic's own objects, with a fault put in at link time.
tern_add_app(pic-faulty pic_faults.c $<TARGET_OBJECTS:pic>)
target_link_options(pic-faulty PRIVATE -Wl,--wrap=physics_step)
add_dependencies(test-pic pic-faulty)
