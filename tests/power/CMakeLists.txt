foreach(topic thermal cap energy log)
  tern_add_test(power-${topic} SOURCES test_${topic}.c LIBRARIES tern_power SECONDS 60)
endforeach()

tern_add_program(power-subject subject.c)
tern_add_test(power-simulated SOURCES test_simulated.c LIBRARIES supervised
  PROGRAMS power-subject stencil)

# These change hardware settings, so they must never run without the mock of /sys.
find_library(UMOCKDEV_PRELOAD NAMES libumockdev-preload.so.0)
get_target_property(definitions tern_power INTERFACE_COMPILE_DEFINITIONS)
if(NOT UMOCKDEV_PRELOAD OR NOT "TERN_HAS_SENSORS" IN_LIST definitions)
  message(STATUS "Without umockdev and libsensors, power control is tested only in simulation")
  return()
endif()
add_library(power_mock STATIC mock.c)
target_compile_definitions(power_mock PRIVATE UMOCKDEV_PRELOAD="${UMOCKDEV_PRELOAD}")
target_link_libraries(power_mock PUBLIC supervised)
tern_add_test(power-hardware SOURCES test_hardware.c LIBRARIES power_mock tern_power)
tern_add_test(power-mocked SOURCES test_mocked.c LIBRARIES power_mock PROGRAMS power-subject ONCE)
