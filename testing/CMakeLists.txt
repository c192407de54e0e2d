tessera_spare_from_asan()

# The harness and the simulator under tests/sim share this.
tessera_library(tessera_cluster
  SOURCES cluster/cluster.cc cluster/disk.cc cluster/network.cc cluster/orchestrator_process.cc
          cluster/client_process.cc cluster/gateway_process.cc cluster/timeline.cc cluster/worker_process.cc
  PUBLIC tessera_config tessera_gateway_core tessera_orchestrator_core tessera_worker_core)
target_include_directories(tessera_cluster PUBLIC include)

tessera_library(tessera_testing
  SOURCES entity_lists.cc lockstep_cluster.cc mesh.cc
  PUBLIC tessera::client tessera::sdk
  PRIVATE tessera_cluster tessera_state_json)
target_include_directories(tessera_testing PUBLIC include)
add_library(tessera::testing ALIAS tessera_testing)
