cmake_minimum_required(VERSION 3.25)
project(orchard CXX)

find_package(tessera 0.1 REQUIRED)

add_executable(game main.cc orchard.cc)
target_link_libraries(game PRIVATE tessera::worker)

find_package(GTest REQUIRED)
enable_testing()
add_executable(game_test orchard_test.cc orchard.cc)
target_link_libraries(game_test PRIVATE tessera::testing GTest::gtest_main)
add_test(NAME game_test COMMAND game_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
