cmake_minimum_required(VERSION 3.18...3.30)
project(streamsort LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

option(STREAMSORT_WERROR "Treat warnings as errors" OFF)

function(streamsort_module name)
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS ${ARGN})
  target_compile_options(${name} PRIVATE -Wall -Wextra $<$<BOOL:${STREAMSORT_WERROR}>:-Werror>)
  install(TARGETS ${name} LIBRARY DESTINATION streamsort)
endfunction()
