cmake_minimum_required(VERSION 3.25)
project(game CXX)

find_package(tessera 0.1 REQUIRED)

# The rules, which the worker and the tests share.
add_library(rules STATIC game.cc)
target_link_libraries(rules PUBLIC tessera::sdk)

add_executable(game main.cc)
target_link_libraries(game PRIVATE rules tessera::worker)

find_package(GTest REQUIRED)
enable_testing()
add_executable(game_test game_test.cc)
target_link_libraries(game_test PRIVATE rules tessera::testing GTest::gtest_main)
add_test(NAME game_test COMMAND game_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
