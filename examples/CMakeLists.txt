add_subdirectory(caravans)
add_subdirectory(first_game)
