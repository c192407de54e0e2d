# Tests of what a game sees, written as a studio would write them.
tessera_test(harness_test
  SOURCES mesh_test.cc messages_test.cc sight_test.cc
  LIBRARIES tessera::testing)

tessera_test(world_test
  SOURCES carriers_test.cc determinism_test.cc groups_test.cc places_test.cc sleep_test.cc
          splitting_test.cc
  LIBRARIES tessera::testing)
target_include_directories(world_test PRIVATE ${PROJECT_SOURCE_DIR})

tessera_test(players_test
  SOURCES characters_test.cc commands_test.cc sessions_test.cc views_test.cc
  LIBRARIES tessera::testing)
target_include_directories(players_test PRIVATE ${PROJECT_SOURCE_DIR})

# This one looks behind the harness, as an operator.
tessera_test(mesh_diagnostics_test
  SOURCES diagnostics_test.cc
  LIBRARIES tessera::testing tessera_cluster)
