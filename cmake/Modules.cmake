# The harness builds in two ways.
#
# In a plain build each source is compiled alone, and each folder of harness/ is a library. Its
# headers are reachable only through a link in its own include folder, so code that includes a
# module which it does not depend on fails to build.
#
# With CMAKE_UNITY_BUILD the sources of all modules are merged into four units. Most of the
# compiler's time goes to the templates of the standard library, which it then instantiates only
# four times. The units are the same on every machine, so names that clash do so in CI too.

add_custom_target(unit_tests)
enable_testing()

# pmucheck_precompile(NAME OPTIMISATION HEADER...) parses headers once, for the targets that reuse
# NAME.
function(pmucheck_precompile name optimisation)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/generated/${name}.cpp)
  target_link_libraries(${name} PRIVATE dep::fmt)
  target_compile_options(${name} PRIVATE ${optimisation})
  target_precompile_headers(${name} PRIVATE <algorithm> <any> <bitset> <cmath> <filesystem>
    <functional> <map> <memory> <optional> <set> <span> <sstream> <variant> <fmt/core.h> ${ARGN})
endfunction()

if(BUILD_TESTING)
  # Optimising the tests themselves would triple the time that they take to build.
  pmucheck_precompile(test_headers -O0 <gmock/gmock.h>)
endif()
if(CMAKE_UNITY_BUILD)
  add_library(merged STATIC)
  target_include_directories(merged PUBLIC ${PROJECT_SOURCE_DIR}/harness)
  target_link_libraries(merged PUBLIC dep::all embedded portable Threads::Threads)
  # The longest come first, so that two cores end together.
  foreach(unit front core hot measured)
    add_library(${unit} OBJECT)
    target_include_directories(${unit} PRIVATE ${PROJECT_SOURCE_DIR}/harness)
    target_link_libraries(${unit} PRIVATE dep::all)
    target_link_libraries(merged PRIVATE ${unit})
  endforeach()
else()
  pmucheck_precompile(library_headers "")
endif()

# Gives the sources of the program that are these paths in harness/, or lie under those that end
# in a slash.
function(pmucheck_sources out)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/harness/)
  list(TRANSFORM ARGN REPLACE "/$" "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "(_test|_fuzz|/main)\\.cpp$")
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# pmucheck_compile(UNIT SOURCE...) puts sources in a unit, whose options are in ${UNIT}_options.
function(pmucheck_compile unit)
  if(CMAKE_UNITY_BUILD)
    target_compile_options(${unit} PRIVATE ${${unit}_options})
    target_sources(${unit} PRIVATE ${ARGN})
  else()
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${${unit}_options}")
  endif()
endfunction()

# Lets the library NAME, and those that use it, include the headers of harness/NAME.
function(pmucheck_own_headers name)
  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/harness/${name} ${headers}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${headers})
endfunction()

# pmucheck_module(NAME UNIT USES TARGET... [TESTS_USE TARGET...] [HOT PATH...] [MEASURED PATH...])
# makes the folder harness/NAME a library, and its *_test.cpp files the program NAME_test. Its
# sources go to UNIT, but for those that HOT and MEASURED put in the units of those names.
function(pmucheck_module name cold_unit)
  cmake_parse_arguments(ARG "" "" "USES;TESTS_USE;HOT;MEASURED" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/harness/${name})
  pmucheck_sources(sources ${name}/)
  set(cold ${sources})
  foreach(unit measured hot)
    string(TOUPPER ARG_${unit} paths)
    if(${paths})
      list(TRANSFORM ${paths} PREPEND ${name}/)
      pmucheck_sources(some ${${paths}})
      list(REMOVE_ITEM cold ${some})
      pmucheck_compile(${unit} ${some})
    endif()
  endforeach()
  pmucheck_compile(${cold_unit} ${cold})

  if(CMAKE_UNITY_BUILD)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE merged ${ARG_USES})
  else()
    add_library(${name} STATIC ${sources})
    pmucheck_own_headers(${name})
    target_link_libraries(${name} PUBLIC ${ARG_USES})
    target_precompile_headers(${name} REUSE_FROM library_headers)
  endif()

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(BUILD_TESTING AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE ${name} ${ARG_TESTS_USE} dep::gtest_main dep::gmock
                                               dep::gtest dep::fmt Threads::Threads)
    target_compile_definitions(${name}_test PRIVATE PMUCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_compile_options(${name}_test PRIVATE -O0)
    target_precompile_headers(${name}_test REUSE_FROM test_headers)
    add_dependencies(unit_tests ${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()
endfunction()

# pmucheck_sanitized_copy(NAME MAIN MODULE...) links the program of a plain build once more, with
# these modules alone under ASan and UBSan. The linker then takes nothing from their usual libraries.
function(pmucheck_sanitized_copy name main)
  set(flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_executable(${name} EXCLUDE_FROM_ALL)
  foreach(module IN LISTS ARGN)
    pmucheck_sources(sources ${module}/)
    list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" text ${sources})
    set(unit ${PROJECT_BINARY_DIR}/generated/${module}_sanitized.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${text}")
    target_sources(${name} PRIVATE ${unit})
  endforeach()
  target_compile_options(${name} PRIVATE -O0 ${flags} -D_GLIBCXX_ASSERTIONS)
  target_link_libraries(${name} PRIVATE ${main})
  target_link_options(${name} PRIVATE ${flags})
endfunction()

# pmucheck_embed(TARGET GLOB...) builds files into the library TARGET, for base/embedded.h to give out.
function(pmucheck_embed target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/generated/embedded.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" -DOUTPUT=${output}
            -DVERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake ${PROJECT_SOURCE_DIR}/CMakeLists.txt
    VERBATIM)
  add_library(${target} STATIC ${output})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/harness)
endfunction()
