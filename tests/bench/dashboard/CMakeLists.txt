# A script among the compiled benchmarks, so that `./dev bench` finds it.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bench/map_bench
  CONTENT "#!/bin/sh
export TESSERA_PROGRAMS='${CMAKE_RUNTIME_OUTPUT_DIRECTORY}'
exec '${PROJECT_SOURCE_DIR}/scripts/run-typescript' '${CMAKE_CURRENT_SOURCE_DIR}/map_bench.ts'
"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE)
