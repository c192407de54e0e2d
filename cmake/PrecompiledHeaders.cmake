# Parses other people's headers once, not once a file. None of this project's is precompiled, so no
# edit rebuilds more than it would have. Optimised code does without: with a precompiled header,
# GCC 12 warns of array bounds that are not broken.

set(tessera_common_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory>
  <mutex> <optional> <set> <span> <string> <thread> <variant> <vector>
  <absl/container/btree_map.h> <absl/container/btree_set.h> <absl/container/flat_hash_map.h>
  <absl/container/flat_hash_set.h> <absl/functional/function_ref.h> <absl/status/statusor.h>
  <absl/strings/str_cat.h> <absl/strings/str_format.h>
  <google/protobuf/extension_set.h> <google/protobuf/generated_message_bases.h>
  <google/protobuf/generated_message_reflection.h> <google/protobuf/message.h>
  <google/protobuf/repeated_field.h>)
set(tessera_common_libraries absl::statusor protobuf::libprotobuf)
set(tessera_rpc_headers ${tessera_common_headers} <grpcpp/grpcpp.h>)
set(tessera_rpc_libraries ${tessera_common_libraries} gRPC::grpc++)
set(tessera_test_headers ${tessera_common_headers} <gmock/gmock.h> <gtest/gtest.h>)
set(tessera_test_libraries ${tessera_common_libraries} GTest::gmock)

# A precompiled header suits one level of optimisation. Only scripts/tidy.py uses the optimised ones.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cc CONTENT "")
tessera_spare_from_asan()
set(options_for-O0 -O0)
set(options_for-sanitized ${tessera_sanitizer_options})
foreach(set common rpc test)
  foreach(level "" -O0 -sanitized)
    set(holder tessera_headers_${set}${level})
    add_library(${holder} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cc)
    target_compile_options(${holder} PRIVATE ${options_for${level}} -pthread)
    target_link_libraries(${holder} PRIVATE ${tessera_${set}_libraries})
    target_precompile_headers(${holder} PRIVATE ${tessera_${set}_headers})
  endforeach()
endforeach()

function(tessera_precompile_for target)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  get_target_property(options ${target} COMPILE_OPTIONS)
  if(NOT "-O0" IN_LIST options)
    return()
  endif()
  set(level -O0)
  if(options MATCHES "-fsanitize=")
    set(level -sanitized)
  endif()
  # Some libraries bring this option, and a precompiled header must agree with its users on it.
  target_compile_options(${target} PRIVATE -pthread)
  if(libraries MATCHES "GTest::")
    target_precompile_headers(${target} REUSE_FROM tessera_headers_test${level})
  elseif(libraries MATCHES "gRPC::|tessera_rpc|tessera_services")
    target_precompile_headers(${target} REUSE_FROM tessera_headers_rpc${level})
  elseif(libraries MATCHES "absl::|protobuf::|tessera_")
    target_precompile_headers(${target} REUSE_FROM tessera_headers_common${level})
  endif()
endfunction()

# For every target in the folder and below it.
function(tessera_precompile_headers folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|STATIC_LIBRARY")
      tessera_precompile_for(${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  # The examples are compiled as a studio's game is, which shows that the SDK needs nothing more.
  list(REMOVE_ITEM children ${PROJECT_SOURCE_DIR}/examples)
  foreach(child IN LISTS children)
    tessera_precompile_headers(${child})
  endforeach()
endfunction()
