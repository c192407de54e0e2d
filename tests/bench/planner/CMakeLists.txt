# Only this benchmark needs METIS and Scotch, and `./dev bench` installs them.
find_path(TESSERA_METIS_HEADERS metis.h)
find_path(TESSERA_SCOTCH_HEADERS scotch/scotch.h)
if(TESSERA_METIS_HEADERS AND TESSERA_SCOTCH_HEADERS)
  tessera_benchmark(planner_bench
    SOURCES generated_traces.cc peers.cc planner_bench.cc
    LIBRARIES tessera_config tessera_traces metis scotch scotcherr)
endif()
