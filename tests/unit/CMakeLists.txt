# The runtime's parts that need no ranks, reached through its objects.
foreach(name containers sum ring options meta)
  tern_add_test(unit-${name} SOURCES test_${name}.c LIBRARIES tern_objects SECONDS 60)
endforeach()
