// Stands in for the NVIDIA driver of CUDA 11.4, as far as the runtime asks before it gives up.
extern "C" int cuDriverGetVersion(int* version) {  // NOLINT(readability-identifier-naming)
  *version = 11040;
  return 0;
}
