# A studio's project that includes Tessera's source. It is configured, and not built.
cmake_minimum_required(VERSION 3.25)
project(including CXX)

add_subdirectory(../../.. tessera)

add_executable(game ../../../examples/first_game/main.cc)
target_link_libraries(game PRIVATE tessera::worker tessera::testing)
set_target_properties(game PROPERTIES EXPORT_COMPILE_COMMANDS ON)
