# Platforms and policies, which the tern command and the tests need too. controller*.c is compiled
# with the runtime.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/controller[^/]*\\.c$")
add_library(tern_power STATIC ${sources})
set_target_properties(tern_power PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(tern_power PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tern_power PUBLIC tern_link PkgConfig::HWLOC PkgConfig::JANSSON m)

option(TERN_SENSORS "Read temperatures through libsensors, if it is installed" ON)
find_library(SENSORS_LIBRARY sensors)
find_path(SENSORS_INCLUDE_DIR sensors/sensors.h)
if(TERN_SENSORS AND SENSORS_LIBRARY AND SENSORS_INCLUDE_DIR)
  target_compile_definitions(tern_power PUBLIC TERN_HAS_SENSORS)
  target_include_directories(tern_power PRIVATE ${SENSORS_INCLUDE_DIR})
  target_link_libraries(tern_power PRIVATE ${SENSORS_LIBRARY})
else()
  message(STATUS "Without libsensors, --tern-max-temp will work only on a simulated machine")
endif()
