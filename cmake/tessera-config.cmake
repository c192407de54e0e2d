# Read by find_package(tessera). It gives the libraries tessera::worker, tessera::testing,
# tessera::client and tessera::client_websocket, and the programs tessera::tessera,
# tessera::tessera-gateway, tessera::tessera-orchestrator and tessera::tessera-worker.

# The packages of some of these libraries fail without C.
enable_language(C)

# Tessera's libraries are static, so a game links with what they use.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(absl CONFIG)
find_dependency(Protobuf MODULE)
find_dependency(gRPC CONFIG)
find_dependency(prometheus-cpp CONFIG)
find_dependency(SQLite3)
find_dependency(PostgreSQL)
find_dependency(tomlplusplus CONFIG)
find_dependency(spdlog CONFIG)
find_dependency(OpenSSL)

include(${CMAKE_CURRENT_LIST_DIR}/tessera-targets.cmake)
