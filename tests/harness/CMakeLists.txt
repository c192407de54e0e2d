# Tests of what a game sees, written as a studio would write them.
tessera_test(harness_test
  SOURCES mesh_test.cc
  LIBRARIES tessera::testing)
