// One kernel, written on GCC's vector types, compiled for each width of register that a CPU may have.
#pragma once

#include <vector>

namespace warpfit::on_cpu {

/// A register of T. It may lie at any T's address.
template <class T, int bytes>
struct Register {
  using Pack [[gnu::vector_size(bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
  static constexpr int lanes = bytes / sizeof(T);
};

/// The bytes of this CPU's registers, from the widest down.
inline std::vector<int> register_widths() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) return {64, 32, 16};
    return {32, 16};
  }
#endif
  return {16};
}

/// What an operation on a whole register costs the model. Many CPUs run 512 bits as two halves, and SSE2
/// spends instructions on copies and on blends.
constexpr double instructions_for_register(int bytes) { return bytes == 64 ? 1.6 : bytes == 32 ? 1 : 1.3; }

/// `Kernel::run<bytes>(Arguments...)` must be always_inline, so that it takes on its caller's instructions.
template <class Kernel, class... Arguments>
class ForRegisters {
 public:
  using Function = void (*)(Arguments...);

  /// `bytes` is one of `register_widths`.
  static Function of([[maybe_unused]] int bytes) {
#ifdef __x86_64__
    if (bytes == 64) return avx512;
    if (bytes == 32) return avx2;
#endif
    return baseline;
  }

 private:
  static void baseline(Arguments... arguments) { Kernel::template run<16>(arguments...); }

#ifdef __x86_64__
  [[gnu::target("avx2,fma")]] static void avx2(Arguments... arguments) {
    Kernel::template run<32>(arguments...);
  }

  [[gnu::target("avx512f,avx512dq,avx512bw,fma")]] static void avx512(Arguments... arguments) {
    Kernel::template run<64>(arguments...);
  }
#endif
};

}  // namespace warpfit::on_cpu
