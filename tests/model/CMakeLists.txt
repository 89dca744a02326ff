tern_add_program(tern-model actor.c calls.c check.c generate.c main.c model.c program.c tally.c
                 write_members.c write_messages.c write_reductions.c writer.c)
target_link_libraries(tern-model PRIVATE MPI::MPI_C PkgConfig::XXHASH)

tern_add_test(model SOURCES test_model.c PROGRAMS tern-model)
