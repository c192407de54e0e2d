tessera_test(planner_test SOURCES balancer_test.cc test_mesh.cc LIBRARIES tessera_planner)
