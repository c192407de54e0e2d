find_package(GTest CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)
add_custom_target(benchmarks)

add_subdirectory(unit)
add_subdirectory(harness)
add_subdirectory(sim)
add_subdirectory(e2e)
add_subdirectory(bench)
