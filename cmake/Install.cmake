# What `cmake --install` puts where. The components are program, data and python.

include(GNUInstallDirs)
set(PMUCHECK_PYTHON_DIR "" CACHE STRING
    "Where the Python package goes, under the prefix; empty asks the system's python3")

install(TARGETS pmucheck COMPONENT program)

# pmucheck_install_printed(FILE DESTINATION ARGUMENT...) installs what `pmucheck ARGUMENT...` prints.
function(pmucheck_install_printed file destination)
  set(output ${PROJECT_BINARY_DIR}/generated/${file})
  add_custom_command(OUTPUT ${output} COMMAND pmucheck ${ARGN} > ${output} DEPENDS pmucheck)
  set_property(TARGET printed APPEND PROPERTY SOURCES ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${destination} COMPONENT data)
endfunction()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page or completion: they need CMAKE_CROSSCOMPILING_EMULATOR")
else()
  add_custom_target(printed ALL)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
  if(EXISTS /etc/debian_version)
    set(zsh_functions vendor-completions)
  else()
    set(zsh_functions site-functions)
  endif()
  set(PMUCHECK_ZSH_DIR zsh/${zsh_functions} CACHE STRING "Where zsh's completion goes, under share")
  pmucheck_install_printed(pmucheck.1 man/man1 manual)
  pmucheck_install_printed(pmucheck bash-completion/completions completion bash)
  pmucheck_install_printed(_pmucheck ${PMUCHECK_ZSH_DIR} completion zsh)
  pmucheck_install_printed(pmucheck.fish fish/vendor_completions.d completion fish)
endif()

# The cases and profiles are built in; these copies are examples to start one's own from.
install(DIRECTORY cases arch DESTINATION ${CMAKE_INSTALL_DATADIR}/pmucheck COMPONENT data)
install(FILES reports/schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/pmucheck COMPONENT data)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT data)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT data)

install(CODE "
  set(source \"${PROJECT_SOURCE_DIR}\")
  set(scratch \"${PROJECT_BINARY_DIR}/generated/python\")
  set(version \"${PROJECT_VERSION}\")
  set(bin \"${CMAKE_INSTALL_BINDIR}\")
  set(site \"${PMUCHECK_PYTHON_DIR}\")
  include(\"${PROJECT_SOURCE_DIR}/packaging/InstallPython.cmake\")" COMPONENT python)

# A build for a guest, or from Python's source distribution, has only the program's sources.
include(${PROJECT_SOURCE_DIR}/packaging/Packages.cmake OPTIONAL)
