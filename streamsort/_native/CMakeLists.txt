cmake_minimum_required(VERSION 3.18...3.30)
project(streamsort LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

option(STREAMSORT_WERROR "Treat warnings as errors" OFF)
set(STREAMSORT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

if(STREAMSORT_SANITIZE)
  add_compile_options(-fsanitize=${STREAMSORT_SANITIZE} -fno-sanitize-recover=all -g -O1)
  add_link_options(-fsanitize=${STREAMSORT_SANITIZE})
  nanobind_add_module(_core NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
else()
  # LTO lets a record's path through format, order and block be inlined across files.
  # clang has it only with LLVM's own tools installed.
  include(CheckIPOSupported)
  check_ipo_supported(RESULT has_lto)
  if(has_lto)
    set(lto LTO)
  endif()
  nanobind_add_module(_core NOMINSIZE NOSTRIP ${lto} NB_SUPPRESS_WARNINGS ${sources})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Copying two fields as one vector stalls, if they were just stored one by one.
    target_compile_options(_core PRIVATE -fno-tree-slp-vectorize)
    include(CheckLinkerFlag)
    check_linker_flag(CXX -static-libstdc++ can_link_statically)
    if(can_link_statically) # loading the shared library costs start-up time and memory
      target_link_options(_core PRIVATE -static-libstdc++ -Wl,--exclude-libs,ALL)
    endif()
  endif()
endif()

target_include_directories(_core PRIVATE .)
target_compile_options(_core PRIVATE -Wall -Wextra $<$<BOOL:${STREAMSORT_WERROR}>:-Werror>)
install(TARGETS _core LIBRARY DESTINATION streamsort)
