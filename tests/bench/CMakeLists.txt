add_subdirectory(geometry)
add_subdirectory(telemetry)
add_subdirectory(sdk)
add_subdirectory(mesh)
