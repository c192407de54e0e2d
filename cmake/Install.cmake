# What `cmake --install` installs: the programs, the public headers, the libraries, and the package
# that find_package(tessera) reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(programs tessera tessera-gateway tessera-orchestrator tessera-worker)
set(public_libraries tessera_sdk tessera_worker tessera_testing tessera_client
                     tessera_client_websocket tessera_roleplay)
set(public_headers common/include/ gateway/client/include/ worker/include/ testing/include/)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tessera)
# Nothing of these is linked, so a game does not need them.
set(header_only Boost::headers CLI11::CLI11)

# Installs a static library, and those of this project that it needs at link time.
function(tessera_install_library target)
  get_property(installed GLOBAL PROPERTY TESSERA_INSTALLED)
  if(target IN_LIST installed)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY TESSERA_INSTALLED ${target})
  install(TARGETS ${target} EXPORT tessera ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/tessera)

  foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
    get_property(folders TARGET ${target} PROPERTY ${property})
    list(TRANSFORM folders REPLACE "^(.+)$" "$<BUILD_INTERFACE:\\1>")
    set_property(TARGET ${target} PROPERTY ${property} ${folders})
  endforeach()

  get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  foreach(library IN LISTS header_only)
    list(REMOVE_ITEM links "$<LINK_ONLY:${library}>")
  endforeach()
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${links})
  string(REGEX MATCHALL "tessera_[a-z0-9_]+" own_libraries "${links}")
  foreach(library IN LISTS own_libraries)
    tessera_install_library(${library})
  endforeach()
endfunction()

foreach(library IN LISTS public_libraries)
  tessera_install_library(${library})
  string(REPLACE tessera_ "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
endforeach()
foreach(library tessera_sdk tessera_client)
  target_include_directories(${library} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

install(TARGETS ${programs} EXPORT tessera)
install(DIRECTORY ${public_headers} TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/generated/tessera/roleplay/v1/record.pb.h
              proto/tessera/roleplay/v1/record.proto
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tessera/roleplay/v1)
install(EXPORT tessera NAMESPACE tessera:: FILE tessera-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tessera-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tessera-config.cmake ${PROJECT_BINARY_DIR}/tessera-config-version.cmake
        DESTINATION ${package_folder})

# All that has to be built before installing.
add_custom_target(installables)
add_dependencies(installables ${programs} tessera_worker tessera_testing tessera_client_websocket
                 tessera_roleplay)
