# What CPack needs for the Debian and RPM packages that scripts/package makes.

set(CPACK_PACKAGE_VENDOR "the pmucheck authors")
set(CPACK_PACKAGE_CONTACT "the pmucheck authors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "pmucheck samples workloads through perf_event_open, or reads perf.data files,
and holds the samples against independent references. It compares kernels,
writes reports for CI systems, and comes with a pytest plugin.")
# The cases that read a profile back need the names of the workloads' functions.
set(CPACK_STRIP_FILES OFF)
set(CPACK_PACKAGING_INSTALL_PREFIX /usr)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Stage.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.9), python3-pytest, gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_DEPENDS unifdef)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-pytest-xdist, qemu-system")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/deb/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_SUGGESTS "unifdef, gcc")
set(CPACK_RPM_PACKAGE_LICENSE MIT)
set(CPACK_RPM_PACKAGE_GROUP Development/Tools)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${CMAKE_CURRENT_LIST_DIR}/rpm/post)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${CMAKE_CURRENT_LIST_DIR}/rpm/preun)
# The program needs no Python, so pmucheck-lab must not make the package need it.
set(CPACK_RPM_SPEC_MORE_DEFINE "%global __requires_exclude ^/usr/bin/python3$
%global _build_id_links none")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/share/man /usr/share/man/man1 /usr/share/bash-completion
    /usr/share/bash-completion/completions /usr/share/fish /usr/share/fish/vendor_completions.d
    /usr/share/zsh /usr/share/zsh/site-functions)

include(CPack)
