tern_add_test(sched-decisions SOURCES test_decisions.c LIBRARIES tern_sched)
tern_add_test(sched-replay SOURCES test_replay.c LIBRARIES tern_sched PROGRAMS tern-command)

add_library(queued STATIC queued.c)
target_link_libraries(queued PUBLIC supervised tern_link)
add_dependencies(queued run-subject)
tern_add_test(sched-input SOURCES test_input.c LIBRARIES queued tern_sched)
tern_add_test(sched-live SOURCES test_live.c LIBRARIES queued)
tern_add_test(sched-hosts SOURCES test_hosts.c LIBRARIES queued)
