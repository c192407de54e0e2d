add_subdirectory(bots)
add_subdirectory(client)
add_subdirectory(interest)
add_subdirectory(play)
add_subdirectory(sessions)
add_subdirectory(shell)
add_subdirectory(tickets)
add_subdirectory(transport)

add_executable(tessera-gateway main.cc)
target_link_libraries(tessera-gateway PRIVATE tessera_gateway_shell tessera_play CLI11::CLI11)
target_compile_definitions(tessera-gateway PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, while optimising CLI11 takes half a minute.
target_compile_options(tessera-gateway PRIVATE -O0)
