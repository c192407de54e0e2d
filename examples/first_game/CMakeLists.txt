add_executable(first-game main.cc)
target_link_libraries(first-game PRIVATE tessera::worker)
