# Runs between CPack's installing and its packing, for what the distributions expect of a package.

set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")
execute_process(COMMAND gzip -9n "${usr}/share/man/man1/pmucheck.1" COMMAND_ERROR_IS_FATAL ANY)
if(CPACK_GENERATOR STREQUAL "DEB")
  file(RENAME "${usr}/share/doc/pmucheck/LICENSE" "${usr}/share/doc/pmucheck/copyright")
endif()
# scripts/package may have a static program to put in place of the one that was built.
if(CPACK_PMUCHECK_OVERLAY)
  file(REMOVE "${usr}/bin/pmucheck")
  file(COPY "${CPACK_PMUCHECK_OVERLAY}/" DESTINATION "${usr}")
endif()
