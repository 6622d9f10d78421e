include(CheckCXXCompilerFlag)
function(pmucheck_append_known list)
  foreach(flag IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "HAS${flag}" has_flag)
    check_cxx_compiler_flag(${flag} ${has_flag})
    if(${has_flag})
      list(APPEND ${list} ${flag})
    endif()
  endforeach()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# No record of a large file goes through cold code, and -O2 takes twice as long to compile it.
set(cold_options $<$<CONFIG:Release>:-Og>)
# From Skylake to Comet Lake, a jump across a 32-byte boundary is not kept decoded (Intel's JCC
# erratum), and the loops over samples are mostly jumps. Only assemblers for x86 take the flag.
pmucheck_append_known(hot_options -Wa,-mbranches-within-32B-boundaries)
# The call chains of the workloads are checked frame by frame.
set(measured_options -fno-omit-frame-pointer -fno-optimize-sibling-calls)
pmucheck_append_known(measured_options -mno-omit-leaf-frame-pointer -mbackchain)

pmucheck_module(base USES dep::fmt dep::json dep::yaml HOT json.cpp)
pmucheck_module(abi USES base dep::pfm dep::zstd
                HOT records/ perfdata/input.cpp perfdata/reader.cpp perfdata/record_stream.cpp)
pmucheck_module(scenario USES abi Threads::Threads MEASURED workloads/)
pmucheck_module(report USES abi Threads::Threads)
pmucheck_module(output USES report dep::xml)
pmucheck_module(oracle USES scenario report TESTS_USE verdict
                HOT examine/examiner.cpp checks/any_file/ checks/sample_count/check.cpp
                    checks/period_outlier.cpp checks/period_weight.cpp checks/branch_empty.cpp
                    checks/offcpu_minimum.cpp checks/group_agreement/)
pmucheck_module(cases USES oracle)
pmucheck_module(verdict USES oracle TESTS_USE cases)
pmucheck_module(live USES cases verdict)
pmucheck_module(files USES live HOT recording/tally.cpp)
pmucheck_module(tools USES live)
pmucheck_module(cli USES files output tools dep::cli11)

pmucheck_embed(base cases/*.yaml cases/reserved-ids.txt arch/*.yaml reports/template.* harness/interface.json)

add_library(main OBJECT cli/main.cpp)
target_link_libraries(main PUBLIC cli)
target_compile_options(main PRIVATE ${cold_options})
add_executable(pmucheck)
target_link_libraries(pmucheck PRIVATE main)
if(CMAKE_UNITY_BUILD)
  pmucheck_share_out()
else()
  pmucheck_sanitized_copy(pmucheck-readers main abi files)
endif()
