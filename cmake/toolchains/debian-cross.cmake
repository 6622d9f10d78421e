# What the toolchain files share: Debian's cross compiler for ${triplet}. The libraries come from
# -DPMUCHECK_SYSROOT=DIR, a folder of unpacked -dev packages, or else from multiarch packages.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_LIBRARY_ARCHITECTURE ${triplet})
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR}-static)

if(PMUCHECK_SYSROOT)
  set(CMAKE_FIND_ROOT_PATH ${PMUCHECK_SYSROOT})
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
endif()
