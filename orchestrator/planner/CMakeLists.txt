tessera_library(tessera_planner
  SOURCES balancer.cc bound_sets.cc hot_spots.cc levelling.cc loads.cc policy.cc regions.cc
          survey.cc
  PUBLIC tessera_telemetry absl::inlined_vector)
