tessera_test(planner_test SOURCES balancer_test.cc trace_test.cc test_mesh.cc
  LIBRARIES tessera_traces)
