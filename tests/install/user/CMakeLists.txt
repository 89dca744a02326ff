# A user's project, which tests copy out of the checkout. With TERN_URL it fetches Tern.
cmake_minimum_required(VERSION 4.4)
project(User LANGUAGES C)

if(TERN_URL)
  include(FetchContent)
  FetchContent_Declare(Tern GIT_REPOSITORY ${TERN_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Tern)
else()
  find_package(Tern 0.1 REQUIRED)
endif()

foreach(library tern static)
  add_executable(user-${library} user.c)
  target_link_libraries(user-${library} PRIVATE Tern::${library})
endforeach()
file(GENERATE OUTPUT command CONTENT $<TARGET_FILE:Tern::command>)
