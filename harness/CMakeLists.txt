pmucheck_module(base dep::fmt dep::json)
pmucheck_module(records)
pmucheck_module(checks records base)
pmucheck_module(perfdata records base dep::zstd)
pmucheck_module(workloads records base Threads::Threads)
pmucheck_module(live workloads dep::pfm)
pmucheck_module(report records base dep::xml)
pmucheck_module(suite checks live perfdata report dep::yaml)
pmucheck_module(cli suite dep::cli11)

pmucheck_embed(base cases/*.yaml arch/*.yaml reports/template.*)

# Call chains of the workloads are checked frame by frame.
target_compile_options(workloads PRIVATE -fno-omit-frame-pointer -fno-optimize-sibling-calls)

add_executable(pmucheck cli/main.cpp)
target_link_libraries(pmucheck PRIVATE cli)
