# Language level, warnings and output folders for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Options structs are filled with designated initialisers that leave the defaults out.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)

set(TESSERA_SANITIZE "" CACHE STRING "address (ASan and UBSan), thread (TSan), or empty")
if(TESSERA_SANITIZE STREQUAL "address")
  set(tessera_sanitizer_options -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(TESSERA_SANITIZE STREQUAL "thread")
  # Asio uses fences, of which GCC warns that TSan ignores them.
  set(tessera_sanitizer_options -fsanitize=thread -Wno-tsan -D_GLIBCXX_TSAN=1)
  add_link_options(-fsanitize=thread)
elseif(TESSERA_SANITIZE STREQUAL "fuzzer")
  # For `./dev fuzz`, with clang.
  set(tessera_sanitizer_options
      -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -w)
  add_link_options(-fsanitize=address,undefined)
elseif(TESSERA_SANITIZE)
  message(FATAL_ERROR "TESSERA_SANITIZE is address, thread, fuzzer or empty, not ${TESSERA_SANITIZE}")
endif()
if(TESSERA_SANITIZE)
  # Abseil and protobuf lay some classes out differently when they see a sanitizer's macro, and
  # would then disagree with Debian's compiled libraries.
  list(APPEND tessera_sanitizer_options -U__SANITIZE_ADDRESS__ -U__SANITIZE_THREAD__)
  # Optimising instrumented code takes longer than it saves in the tests.
  list(APPEND tessera_sanitizer_options -O0 -g1)
  add_compile_options(${tessera_sanitizer_options})
endif()

# For a folder of tests or generated code. Under ASan, its later targets are compiled as in an ordinary
# build, so ccache has them already. TSan and libFuzzer need all code to be instrumented.
function(tessera_spare_from_asan)
  if(TESSERA_SANITIZE STREQUAL "address")
    get_directory_property(options COMPILE_OPTIONS)
    list(REMOVE_ITEM options ${tessera_sanitizer_options})
    set_property(DIRECTORY PROPERTY COMPILE_OPTIONS ${options})
  endif()
endfunction()

find_program(TESSERA_CCACHE ccache)
if(TESSERA_CCACHE)
  # Without this sloppiness, ccache keeps nothing that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_SLOPPINESS=pch_defines,time_macros
      ${TESSERA_CCACHE})
endif()

find_program(TESSERA_MOLD mold)
if(TESSERA_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
