# libtern.a: all of the runtime as one object, in which only the tern_ symbols are still global. An
# archive of the separate objects would put names such as `fail` and `world` in a program's way.

# Sorts what a target links, at any depth, into Tern's own archives and the system's libraries.
function(tern_sort_libraries target)
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  if(NOT libraries)
    return()
  endif()
  list(TRANSFORM libraries REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  list(FILTER libraries EXCLUDE REGEX "^::@")
  foreach(library IN LISTS libraries)
    if(NOT TARGET ${library})
      list(APPEND system_libraries ${library})
      continue()
    endif()
    get_target_property(imported ${library} IMPORTED)
    get_target_property(type ${library} TYPE)
    if(imported AND NOT type STREQUAL INTERFACE_LIBRARY)
      get_target_property(path ${library} LOCATION)
      list(APPEND system_libraries ${path})
    elseif(type STREQUAL STATIC_LIBRARY)
      list(APPEND own_archives $<TARGET_FILE:${library}>)
    endif()
    tern_sort_libraries(${library})
  endforeach()
  set(own_archives ${own_archives} PARENT_SCOPE)
  set(system_libraries ${system_libraries} PARENT_SCOPE)
endfunction()

set(own_archives "")
set(system_libraries "")
tern_sort_libraries(tern_objects)
list(REMOVE_DUPLICATES own_archives)
list(REMOVE_DUPLICATES system_libraries)

set(whole ${PROJECT_BINARY_DIR}/tern.o)
add_custom_command(OUTPUT ${whole}
  COMMAND ${CMAKE_LINKER} -r -o ${whole} $<TARGET_OBJECTS:tern_objects>
          --start-group ${own_archives} --end-group
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --keep-global-symbol=tern_* ${whole}
  DEPENDS tern_objects $<TARGET_OBJECTS:tern_objects> ${own_archives}
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(tern_static STATIC ${whole})
add_library(Tern::static ALIAS tern_static)
set_target_properties(tern_static PROPERTIES OUTPUT_NAME tern EXPORT_NAME static LINKER_LANGUAGE C
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(tern_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tern_static INTERFACE ${system_libraries})
if(NOT TERN_INSTALL)
  set_target_properties(tern_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
