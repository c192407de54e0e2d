tessera_library(tessera_rpc
  SOURCES channel.cc completion_loop.cc runtime.cc server.cc status.cc stream_call.cc
          stream_client.cc
  PUBLIC tessera_base tessera_process gRPC::grpc++ protobuf::libprotobuf)
