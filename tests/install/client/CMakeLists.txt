cmake_minimum_required(VERSION 3.25)
project(client CXX)

find_package(tessera 0.1 REQUIRED)

add_executable(client main.cc)
target_link_libraries(client PRIVATE tessera::client_websocket)
