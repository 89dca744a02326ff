# The Charm++ twins, one for each kind of build in CHARM_HOME. The list is remembered, so that a
# later run of CMake without the variable keeps them; an empty CHARM_HOME drops them.
if(DEFINED ENV{CHARM_HOME})
  set(TERN_CHARM_HOME "$ENV{CHARM_HOME}" CACHE INTERNAL "Builds of Charm++, separated by colons")
endif()

function(charm_kind home result)
  if(NOT EXISTS ${home}/bin/charmc OR NOT EXISTS ${home}/include/conv-mach.h)
    message(FATAL_ERROR "CHARM_HOME names ${home}, which is no build of Charm++")
  endif()
  file(STRINGS ${home}/include/conv-mach.h layer REGEX "define +CMK_(MULTICORE|CONVERSE_MPI) +1")
  file(STRINGS ${home}/include/conv-autoconfig.h smp REGEX "define +CMK_SMP +1")
  file(STRINGS ${home}/include/conv-mach-opt.h syncft REGEX "syncft")
  file(STRINGS ${home}/include/conv-mach.h netlrts REGEX "define +CMK_NETPOLL")
  if(syncft AND NOT layer AND NOT smp AND netlrts)
    set(${result} ft PARENT_SCOPE)
  elseif(layer MATCHES MULTICORE)
    set(${result} threads PARENT_SCOPE)
  elseif(layer AND NOT smp)
    set(${result} mpi PARENT_SCOPE)
  else()
    message(STATUS "No twin for ${home}: it is no multicore, plain MPI or netlrts syncft build")
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

function(add_twin home kind)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tern-bench-charm-${kind})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/charm-${kind})
  set(source ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(module twin)
  if(kind STREQUAL ft)
    set(module survivor)
    configure_file(${home}/bin/charmrun ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tern-bench-charmrun COPYONLY)
  endif()
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${program}
    COMMAND ${home}/bin/charmc ${source}/${module}.ci
    COMMAND ${home}/bin/charmc -std=c++23 -O3 -g -I. -I${source}/.. -c ${source}/${module}.cpp -o twin.o
    COMMAND ${home}/bin/charmc -language charm++ -module CommonLBs -module NDMeshStreamer
            twin.o $<TARGET_FILE:bench_work> -o twin
    COMMAND ${CMAKE_COMMAND} -E copy twin ${program}
    DEPENDS ${source}/${module}.ci ${source}/${module}.cpp bench_work
    WORKING_DIRECTORY ${folder} VERBATIM)
  add_custom_target(twin-${kind} DEPENDS ${program})
  add_dependencies(tern-bench twin-${kind})
endfunction()

string(REPLACE ":" ";" homes "${TERN_CHARM_HOME}")
if(NOT TERN_SANITIZE)
  foreach(home ${homes})
    charm_kind(${home} kind)
    if(kind AND NOT TARGET twin-${kind})
      add_twin(${home} ${kind})
    endif()
  endforeach()
endif()
foreach(kind threads mpi ft)
  if(NOT TARGET twin-${kind})
    file(REMOVE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tern-bench-charm-${kind})
  endif()
endforeach()
