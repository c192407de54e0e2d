find_package(benchmark CONFIG REQUIRED)
add_custom_target(benchmarks)

add_subdirectory(unit)
add_subdirectory(harness)
add_subdirectory(sim)
add_subdirectory(e2e)
add_subdirectory(install)
add_subdirectory(bench)
