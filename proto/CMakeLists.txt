# Messages and services are separate libraries, so that the cores never see gRPC.

tessera_spare_from_asan()

set(services admin control events gateways saves seams)
set(messages ${services} entities feeds ledger mail schema sessions traits world
             diagnostics history map state)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

foreach(name IN LISTS messages)
  set(stem ${generated}/tessera/v1/${name})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(options --cpp_out=${generated})
  list(APPEND message_sources ${stem}.pb.cc)
  if(name IN_LIST services)
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND options --grpc_out=${generated}
         --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    list(APPEND service_sources ${stem}.grpc.pb.cc)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${options} tessera/v1/${name}.proto
    DEPENDS tessera/v1/${name}.proto)
endforeach()

add_library(tessera_proto STATIC ${message_sources})
target_include_directories(tessera_proto SYSTEM PUBLIC ${generated})
target_link_libraries(tessera_proto PUBLIC protobuf::libprotobuf)

add_library(tessera_services STATIC ${service_sources})
target_link_libraries(tessera_services PUBLIC tessera_proto gRPC::grpc++)
target_compile_options(tessera_services PRIVATE -O0)

# A game links this by itself, and includes its header.
set(stem ${generated}/tessera/roleplay/v1/record)
add_custom_command(
  OUTPUT ${stem}.pb.cc ${stem}.pb.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated}
          tessera/roleplay/v1/record.proto
  DEPENDS tessera/roleplay/v1/record.proto)
add_library(tessera_roleplay_proto STATIC ${stem}.pb.cc)
target_include_directories(tessera_roleplay_proto SYSTEM PUBLIC ${generated})
target_link_libraries(tessera_roleplay_proto PUBLIC protobuf::libprotobuf)
