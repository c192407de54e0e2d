# Bundles web pages at build time and embeds them in libraries, and runs tests in TypeScript.

find_program(TESSERA_NODE node)
find_program(TESSERA_NPM npm)
if(NOT TESSERA_NODE OR NOT TESSERA_NPM)
  message(FATAL_ERROR "Tessera's web pages are bundled with Node.js 18.18 or later and npm, and one "
                      "of them is missing. On Debian, run scripts/install-packages build")
endif()

# tessera_web_page(NAME FUNCTION f ENTRY file PAGE_AT path... FILES_AT folder [FILES file...])
#
# A library that defines `std::span<const tessera::http::Asset> f()`, which assets.h in the current
# folder declares. index.html is served at each PAGE_AT. FILES_AT holds the FILES as they are, and
# ENTRY with all that it imports as main.js and main.css.
function(tessera_web_page name)
  cmake_parse_arguments(ARG "" "FUNCTION;ENTRY;FILES_AT" "PAGE_AT;FILES" ${ARGN})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  set(bundler ${PROJECT_SOURCE_DIR}/scripts/embed-page.js)
  list(TRANSFORM ARG_PAGE_AT PREPEND --page-at=)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-node-modules build
    COMMAND ${TESSERA_NODE} ${bundler} --function=${ARG_FUNCTION} --entry=${ARG_ENTRY}
            ${ARG_PAGE_AT} --files-at=${ARG_FILES_AT} --output=${source} ${ARG_FILES}
    DEPENDS ${bundler} index.html ${ARG_FILES} ${PROJECT_SOURCE_DIR}/package-lock.json
            ${PROJECT_SOURCE_DIR}/tsconfig.json
    DEPFILE ${source}.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Bundling ${name}"
    VERBATIM)
  add_library(${name} STATIC ${source})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# tessera_typescript_test(NAME SOURCES file...): node:test suites in one process, one CTest test.
function(tessera_typescript_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES" ${ARGN})
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/run-typescript ${ARG_SOURCES}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    LABELS ${folder}/ ENVIRONMENT TESSERA_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

# tessera_typescript_benchmark(NAME FILE): run by `./dev bench`.
function(tessera_typescript_benchmark name source)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bench/${name}
       CONTENT "#!/bin/sh
export TESSERA_PROGRAMS='${CMAKE_RUNTIME_OUTPUT_DIRECTORY}'
exec '${PROJECT_SOURCE_DIR}/scripts/run-typescript' '${CMAKE_CURRENT_SOURCE_DIR}/${source}'
"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()
