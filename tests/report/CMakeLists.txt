tern_add_program(report-subject subject.c)

add_executable(report-generate generate.c)
target_link_libraries(report-generate PRIVATE tern_objects)

add_library(report_checks STATIC checks.c)
target_link_libraries(report_checks PUBLIC supervised tern_link)

tern_add_test(report-history SOURCES test_history.c LIBRARIES tern_objects report_checks SECONDS 60)
tern_add_test(report-analysis SOURCES test_analysis.c LIBRARIES tern_reporting report_checks
  SECONDS 60)
tern_add_test(report-command SOURCES test_command.c LIBRARIES report_checks
  PROGRAMS report-generate)
foreach(topic run trace lives)
  tern_add_test(report-${topic} SOURCES test_${topic}.c LIBRARIES report_checks
    PROGRAMS report-subject)
endforeach()
tern_add_test(report-page SOURCES test_page.c LIBRARIES report_checks
  PROGRAMS report-subject report-generate ONCE)
