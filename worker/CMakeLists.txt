add_subdirectory(sim)
add_subdirectory(replication)
add_subdirectory(roleplay)

tessera_library(tessera_worker_core
  SOURCES core/attendance.cc core/core.cc core/holdings.cc core/routes.cc core/telemetry_document.cc
          core/telemetry_sample.cc
          ghosts/borders.cc ghosts/farewells.cc ghosts/frame.cc ghosts/frontier.cc ghosts/gallery.cc
          ghosts/ghosts.cc ghosts/hinterland.cc ghosts/inlet.cc ghosts/lookouts.cc ghosts/mirror.cc
          ghosts/outlet.cc ghosts/rims.cc ghosts/send_offs.cc ghosts/sieve.cc ghosts/stills.cc
          ghosts/troop_reader.cc ghosts/troop_writer.cc
          saves/saver.cc saves/store_client.cc seams/links.cc seams/seams.cc
          mail/courier.cc mail/lookout.cc players/gateway_streams.cc
  PUBLIC tessera_diagnostics tessera_replication tessera_simulation)

tessera_library(tessera_worker
  SOURCES shell/arguments.cc shell/crash_reporter.cc shell/gateway_service.cc shell/metrics.cc
          shell/network.cc shell/worker.cc
  PUBLIC tessera::sdk
  PRIVATE tessera_worker_core tessera_http tessera_process tessera_rpc absl::random_random
          CLI11::CLI11 tessera_diagnostics_closing)
target_compile_definitions(tessera_worker PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")
add_library(tessera::worker ALIAS tessera_worker)
