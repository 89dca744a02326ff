target_link_libraries(test-queens PRIVATE app_common)
