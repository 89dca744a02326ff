# leak_options: LSAN_OPTIONS for what the tests launch, which sift out MPI's own leaks.
# Naming their frames would double the time of each launch. Give a report's offsets to addr2line.
set(leak_options
    "symbolize=0:print_suppressions=0:suppressions='${PROJECT_SOURCE_DIR}/tests/support/leaks.supp'")
if(NOT "mpich" IN_LIST MPI_C_LIB_NAMES)
  # Slower, but without it the stacks of Open MPI's leaks end before they reach a suppressed name.
  string(APPEND leak_options ":fast_unwind_on_malloc=0")
endif()
