cmake_minimum_required(VERSION 3.25)
project(tessera VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(orchestrator)
add_subdirectory(worker)
add_subdirectory(gateway)
add_subdirectory(testing)
add_subdirectory(cli)
add_subdirectory(examples)

# So that a game in another project is compiled as C++20 too.
target_compile_features(tessera_sdk INTERFACE cxx_std_20)
# A game sees the public headers, and not the root of the source.
foreach(library tessera_worker tessera_testing)
  get_target_property(folders ${library} INTERFACE_INCLUDE_DIRECTORIES)
  list(REMOVE_ITEM folders ${PROJECT_SOURCE_DIR})
  set_target_properties(${library} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
endforeach()
foreach(program tessera tessera-orchestrator tessera-worker)
  add_executable(tessera::${program} ALIAS ${program})
endforeach()

# A game's project that includes this one installs and tests its own things.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  include(CTest)
  if(BUILD_TESTING)
    find_package(GTest CONFIG REQUIRED)
    add_subdirectory(tests)
    include(cmake/PrecompiledHeaders.cmake)
    tessera_precompile_headers(${PROJECT_SOURCE_DIR})
  endif()
endif()
