# Each NAME_fuzzer.cc defines a function of fuzzers.h. A unit test runs it over seeded mutations,
# and `./dev fuzz NAME` runs it under libFuzzer.

# tessera_fuzzer(NAME FUNCTION function LIBRARIES target...): the library NAME_fuzzer, for tests.
function(tessera_fuzzer name)
  cmake_parse_arguments(ARG "" "FUNCTION" "LIBRARIES" ${ARGN})
  tessera_library(${name}_fuzzer SOURCES ${name}_fuzzer.cc PUBLIC ${ARG_LIBRARIES})
  if(TESSERA_SANITIZE STREQUAL "fuzzer")
    add_executable(fuzz_${name} main.cc)
    target_compile_definitions(fuzz_${name} PRIVATE TESSERA_FUZZ_FUNCTION=${ARG_FUNCTION})
    target_link_libraries(fuzz_${name} PRIVATE ${name}_fuzzer -fsanitize=fuzzer)
  endif()
endfunction()

tessera_fuzzer(client FUNCTION FuzzClient LIBRARIES tessera::client)
tessera_fuzzer(gateway FUNCTION FuzzGateway LIBRARIES tessera_gateway_core)
tessera_fuzzer(view FUNCTION FuzzView LIBRARIES tessera::client)

tessera_test(mutants_test
  SOURCES mutants_test.cc
  LIBRARIES client_fuzzer gateway_fuzzer tessera::sdk)
