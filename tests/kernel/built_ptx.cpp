#include "kernel/built_ptx.hpp"

asm(".pushsection .rodata\n"
    ".global cases_ptx, own_kernels_ptx\n"
    "cases_ptx: .incbin \"" WARPFIT_PTX_FOLDER
    "/cases.ptx\"\n"
    ".byte 0\n"
    "own_kernels_ptx: .incbin \"" WARPFIT_PTX_FOLDER
    "/own_kernels.ptx\"\n"
    ".byte 0\n"
    ".popsection");
