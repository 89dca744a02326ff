tern_add_program(balancing-program program.c)
target_link_libraries(balancing-program PRIVATE Threads::Threads)
tern_add_test(balancing SOURCES test_balancing.c PROGRAMS balancing-program tern-command)
