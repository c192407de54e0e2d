add_test(NAME install_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test ${PROJECT_BINARY_DIR}
          ${PROJECT_SOURCE_DIR}/examples/tutorial)
get_directory_property(link_options LINK_OPTIONS)
list(JOIN link_options " " link_options)
set_tests_properties(install_test PROPERTIES
  LABELS tests/install/
  ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};LDFLAGS=${link_options};CMAKE_GENERATOR=${CMAKE_GENERATOR}")

add_custom_target(install_test_needs ALL)
add_dependencies(install_test_needs installables)

add_test(NAME tutorial_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test ${PROJECT_SOURCE_DIR}/docs/tutorial.md
          ${PROJECT_SOURCE_DIR}/examples/tutorial)
set_tests_properties(tutorial_test PROPERTIES LABELS tests/install/)

# Never built. It gives the linter the compile commands of that project.
add_library(installed_library_users OBJECT EXCLUDE_FROM_ALL libraries/client.cc libraries/record.cc)
target_link_libraries(installed_library_users PRIVATE tessera::client_websocket tessera::roleplay)
