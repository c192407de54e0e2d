tessera_library(tessera_rpc
  SOURCES channel.cc completion_loop.cc runtime.cc server.cc status.cc stream_call.cc
          stream_client.cc
  PUBLIC tessera_base tessera_process gRPC::grpc++ protobuf::libprotobuf)

# tessera_standard_proto(NAME FILE): a library made from one of gRPC's own .proto files.
find_path(TESSERA_GRPC_PROTOS grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)
function(tessera_standard_proto name file)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  cmake_path(REMOVE_EXTENSION file OUTPUT_VARIABLE stem)
  set(sources ${generated}/${stem}.pb.cc ${generated}/${stem}.grpc.pb.cc)
  add_custom_command(
    OUTPUT ${sources} ${generated}/${stem}.pb.h ${generated}/${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I ${TESSERA_GRPC_PROTOS} --cpp_out=${generated}
            --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
            ${file})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${generated})
  target_link_libraries(${name} PUBLIC gRPC::grpc++ protobuf::libprotobuf)
  target_compile_options(${name} PRIVATE -O0)
endfunction()
tessera_standard_proto(tessera_health_proto grpc/health/v1/health.proto)

tessera_library(tessera_rpc_discovery
  SOURCES discovery.cc
  PUBLIC tessera_rpc
  PRIVATE tessera_health_proto gRPC::grpc++_reflection)
target_compile_options(tessera_rpc_discovery PRIVATE -O0)
