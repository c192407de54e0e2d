tessera_library(tessera_planner
  SOURCES balancer.cc bound_sets.cc capacity_flags.cc coarsening.cc cost_policy.cc curve_policy.cc
          explanation.cc graph.cc hot_spots.cc layout.cc loads.cc pack_policy.cc plan.cc policy.cc
          problem.cc regions.cc rules.cc sample.cc search.cc sizing.cc survey.cc traffic.cc
          cutting.cc merger.cc splitter.cc verdict.cc
  PUBLIC tessera_telemetry absl::btree)

tessera_library(tessera_traces SOURCES replay.cc trace.cc PUBLIC tessera_planner)
