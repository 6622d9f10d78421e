#ifndef PRINTED
/* The layout of the workloads "markers" and "accesses", which are written for x86 alone. */
#pragma once
#endif

#ifndef WITHOUT_INSTRUCTION_BYTES
/* A marker, a load and a store all have this length. */
#define INSTRUCTION_BYTES 7UL
#endif

#ifndef WITHOUT_MARKER_FACTOR
/*
 * Each marker puts the address of the next into register 0. Each register of MARKER_CONSTANTS
 * holds its number times MARKER_FACTOR, and an XMM register has one number for each half.
 */
#define MARKER_CONSTANTS 0xc000000300ff007eUL
#define MARKER_FACTOR 0x01010101UL
#endif
