add_subdirectory(caravans)

# The tutorial is a project of its own, which tests/install builds against an installation.
foreach(folder dungeon endless_plain first_game own_loop players ship weather)
  string(REPLACE _ - program ${folder})
  add_executable(${program} ${folder}/main.cc)
  target_link_libraries(${program} PRIVATE tessera::worker)
endforeach()

# Never built. It gives the linter the tutorial's compile commands.
add_library(tutorial_sources OBJECT EXCLUDE_FROM_ALL
  tutorial/main.cc tutorial/orchard.cc tutorial/orchard_test.cc)
target_link_libraries(tutorial_sources PRIVATE tessera::testing)
