cmake_minimum_required(VERSION 3.25)
project(tessera VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(orchestrator)
add_subdirectory(worker)
add_subdirectory(testing)
add_subdirectory(cli)
add_subdirectory(examples)

# So that a game in another project is compiled as C++20 too.
target_compile_features(tessera_sdk INTERFACE cxx_std_20)

# A game's project that includes this one has tests of its own, and no need of these.
if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  if(BUILD_TESTING)
    add_subdirectory(tests)
  endif()
endif()
