tessera_test(cli_test
  SOURCES arguments_test.cc commands_test.cc fake_orchestrator.cc init_test.cc parts_test.cc
          status_test.cc supervisor_test.cc terminal_test.cc
  LIBRARIES tessera_harness tessera_cli_commands tessera_events tessera_rpc tessera_services tessera_store)
# GCC warns of its private types in any file that is included, as a batch's are.
set_source_files_properties(fake_orchestrator.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
