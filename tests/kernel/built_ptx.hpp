// The PTX of cases.cu and own_kernels.cu. It lies in the program, which can so be moved to a GPU's machine.
#pragma once

extern "C" const char cases_ptx[];
extern "C" const char own_kernels_ptx[];
