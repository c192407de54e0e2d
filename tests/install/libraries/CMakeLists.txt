cmake_minimum_required(VERSION 3.25)
project(libraries CXX)

find_package(tessera 0.1 REQUIRED)

add_executable(client client.cc)
target_link_libraries(client PRIVATE tessera::client_websocket)

add_executable(record record.cc)
target_link_libraries(record PRIVATE tessera::roleplay)
