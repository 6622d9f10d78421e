# With PMUCHECK_FUZZ and clang, each harness/MODULE/FOLDER/NAME_fuzz.cpp becomes the libFuzzer program
# NAME_fuzz. scripts/fuzz builds and runs them.

option(PMUCHECK_FUZZ "Build the fuzzers (needs clang)" OFF)
if(NOT PMUCHECK_FUZZ)
  return()
endif()

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link,address,undefined;-fno-sanitize-recover=all>"
  -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)
file(GLOB fuzzers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/harness/*/*/*_fuzz.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder PARENT_PATH folder)
  cmake_path(GET folder FILENAME module)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${module})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
