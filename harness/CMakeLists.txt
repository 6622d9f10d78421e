include(CheckCompilerFlag)
# Each language's compiler is asked for itself, since one may be gcc and the other clang.
function(pmucheck_append_known list)
  foreach(flag IN LISTS ARGN)
    foreach(language C CXX)
      string(MAKE_C_IDENTIFIER "${language}_HAS${flag}" has_flag)
      check_compiler_flag(${language} ${flag} ${has_flag})
      if(${has_flag})
        list(APPEND ${list} "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
      endif()
    endforeach()
  endforeach()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# No record of a large file goes through these two, and -O2 takes twice as long to compile them.
set(core_options $<$<CONFIG:Release>:-Og>)
set(front_options ${core_options})
# From Skylake to Comet Lake, a jump across a 32-byte boundary is not kept decoded (Intel's JCC
# erratum), and the loops over samples are mostly jumps. Only assemblers for x86 take the flag.
pmucheck_append_known(hot_options -Wa,-mbranches-within-32B-boundaries)
# The call chains of the workloads are checked frame by frame.
set(measured_options -fno-omit-frame-pointer -fno-optimize-sibling-calls)
pmucheck_append_known(measured_options -mno-omit-leaf-frame-pointer -mbackchain)

# The C that is also printed as programs. What portable/program has is only printed.
file(GLOB portable_sources CONFIGURE_DEPENDS portable/workloads/*.c portable/events/*.c
     portable/tries/*.c)
add_library(portable STATIC ${portable_sources})
set_target_properties(portable PROPERTIES UNITY_BUILD OFF)
pmucheck_own_headers(portable)
target_compile_options(portable PRIVATE ${measured_options} -O2 -Wno-unused-parameter
                       -Wno-sign-compare)
target_link_libraries(portable PUBLIC Threads::Threads)

pmucheck_module(base core USES embedded dep::fmt dep::json dep::yaml HOT json.cpp)
pmucheck_module(abi core USES base dep::pfm dep::zstd
                HOT records/ perfdata/input.cpp perfdata/reader.cpp perfdata/record_stream.cpp)
pmucheck_module(scenario core USES abi portable Threads::Threads MEASURED workloads/)
pmucheck_module(report front USES abi Threads::Threads)
pmucheck_module(output front USES report dep::xml)
pmucheck_module(oracle core USES scenario report TESTS_USE verdict
                HOT examine/examiner.cpp checks/any_file/ ledger/tally.cpp
                    checks/period_outlier.cpp checks/period_weight.cpp checks/branch_empty.cpp
                    checks/offcpu_minimum.cpp checks/group_agreement/)
pmucheck_module(cases core USES oracle)
pmucheck_module(verdict core USES oracle TESTS_USE cases)
pmucheck_module(live front USES cases verdict dep::bpf)
pmucheck_module(files front USES live
                HOT recording/summary.cpp recording/stacks/code_map.cpp recording/stacks/dumps.cpp
                    recording/stacks/stacks.cpp recording/stacks/walks.cpp)
pmucheck_module(tools front USES live)
pmucheck_module(cli front USES files output tools dep::cli11)

pmucheck_embed(embedded cases/*.yaml arch/*.yaml reports/template.* harness/interface.json
               harness/portable/*.h harness/portable/*/*.[ch])

add_library(main OBJECT cli/main.cpp)
target_link_libraries(main PUBLIC cli)
target_compile_options(main PRIVATE ${front_options})
add_executable(pmucheck)
target_link_libraries(pmucheck PRIVATE main)
if(NOT CMAKE_UNITY_BUILD)
  pmucheck_sanitized_copy(pmucheck-readers main abi files)
endif()
