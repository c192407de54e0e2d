# A studio's project, which knows Tessera only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(outside CXX)

find_package(tessera 0.1 REQUIRED)
find_package(GTest REQUIRED)

add_executable(game main.cc)
target_link_libraries(game PRIVATE tessera::worker)

enable_testing()
add_executable(game_test game_test.cc)
target_link_libraries(game_test PRIVATE tessera::testing GTest::gtest_main)
add_test(NAME game_test COMMAND game_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
