tessera_test(geometry_test
  SOURCES geometry_test.cc geometry_property_test.cc partition_test.cc world_file_test.cc
  LIBRARIES tessera_geometry tessera_config)
