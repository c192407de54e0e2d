tessera_library(tessera_base
  SOURCES character_id.cc ids.cc json.cc log.cc suggest.cc
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::flat_hash_map
         absl::flat_hash_set absl::btree absl::function_ref absl::synchronization absl::time
         absl::cleanup Threads::Threads
  PRIVATE OpenSSL::Crypto spdlog::spdlog)
target_include_directories(tessera_base PUBLIC include)

tessera_library(tessera_entities
  SOURCES entity_block.cc handover_log.cc
  PUBLIC tessera_base tessera_proto)

tessera_library(tessera_planning_json SOURCES planning_json.cc PUBLIC tessera_base tessera_proto)

add_subdirectory(geometry)
add_subdirectory(config)
add_subdirectory(diagnostics)
add_subdirectory(http)
add_subdirectory(process)
add_subdirectory(rpc)
