add_subdirectory(client)
add_subdirectory(interest)
add_subdirectory(play)
add_subdirectory(sessions)
