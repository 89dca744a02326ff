tern_add_test(scaling-roster SOURCES test_roster.c LIBRARIES tern_objects)
