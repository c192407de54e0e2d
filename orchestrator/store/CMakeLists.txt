add_subdirectory(sql)
add_subdirectory(events)
