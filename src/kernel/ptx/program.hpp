// One kernel of a PTX module, decoded. Calls are inlined, so it is one list of instructions over one set of
// registers.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "warpfit/kernel.hpp"

namespace warpfit::ptx {

/// PTX's untyped b8 to b64 are read as unsigned.
enum class Type : std::uint8_t {
  none,
  pred,
  u8,
  u16,
  u32,
  u64,
  s8,
  s16,
  s32,
  s64,
  f16,
  bf16,
  f16x2,
  bf16x2,
  f32,
  f64
};

constexpr bool is_float(Type type) { return type >= Type::f16; }
constexpr bool is_signed(Type type) { return type >= Type::s8 && type <= Type::s64; }

constexpr int bits_of(Type type) {
  constexpr std::uint64_t logarithms = 0x6555'4465'4365'4306;  // A digit for each type, the first lowest.
  return 1 << (logarithms >> (4 * static_cast<int>(type)) & 15);
}

constexpr int bytes_of(Type type) { return (bits_of(type) + 7) / 8; }
constexpr std::uint64_t mask_of(Type type) { return ~std::uint64_t{0} >> (64 - bits_of(type)); }

/// The low bits of `value`, with the sign extended if the type has one.
constexpr std::uint64_t extend(std::uint64_t value, Type type) {
  const std::uint64_t sign = is_signed(type) ? std::uint64_t{1} << (bits_of(type) - 1) : 0;
  return ((value & mask_of(type)) ^ sign) - sign;
}

/// `frame` holds the arguments and results of calls. It is private to a thread, and is registers on a GPU.
enum class Space : std::uint8_t { generic, global, shared, local, constant, parameter, frame };

// clang-format off
/// Sources are in PTX's order, unless a comment says otherwise.
enum class Op : std::uint8_t {
  // Each lane's results are a function of its own sources.
  mov, pack, unpack, selp, cvt, cvta, cvta_to, isspacep, setp, set, testp,
  add, sub, mul, mad, div, rem, abs, neg, min, max, mul24, mad24, sad, dp4a,
  bit_and, bit_or, bit_xor, bit_not, cnot, lop3, shl, shr, shf, popc, clz, brev, bfind, bfe, bfi, bmsk, prmt,
  copysign, rcp, sqrt, rsqrt, sin, cos, lg2, ex2, tanh,
  // Source 0 is an address, to which `offset` is added. `copy` is cp.async: to source 0 from source 1.
  ld, st, atom, copy,
  // Across a warp. The last source, if there is one, is the mask of the lanes that take part.
  shfl, vote, match, redux, activemask, warp_barrier,
  // Sources: the barrier, its count of threads or 0 for all, and the predicate if it has a result.
  barrier,
  // `bra` goes to `targets[0]`, or to `targets[source 0]` if it has a source. A return is a branch.
  bra, exit, trap,
  nop,          // Fences, prefetches and other hints.
  unsupported,  // An error only if it is reached.
};

/// The variant of an operation. Of `atom`, `redux` and `barrier` it is how values combine.
enum class Mode : std::uint8_t {
  none, lo, hi, wide, up, down, bfly, idx, all, any, uni, ballot, left, right, arrive, popc, shiftamt,
  add, min, max, inc, dec, exch, cas, bit_and, bit_or, bit_xor,
  finite, infinite, number, notanumber, normal, subnormal,
};

enum class Special : std::uint8_t {
  tid_x, tid_y, tid_z, ntid_x, ntid_y, ntid_z, ctaid_x, ctaid_y, ctaid_z, nctaid_x, nctaid_y, nctaid_z,
  laneid, warpid, warp_size, lanemask_eq, lanemask_lt, lanemask_le, lanemask_gt, lanemask_ge,
  dynamic_smem_size, count,
};
// clang-format on

constexpr bool is_lanewise(Op op) { return op < Op::ld; }
constexpr bool is_access(Op op) { return op >= Op::ld && op <= Op::copy; }
constexpr bool is_collective(Op op) { return op >= Op::shfl && op <= Op::warp_barrier; }
constexpr bool ends_block(Op op) { return op >= Op::bra && op <= Op::trap; }

/// `first` is the x of tid, ntid, ctaid or nctaid.
constexpr Special along(Special first, int axis) {
  return static_cast<Special>(static_cast<int>(first) + axis);
}

enum class Rounding : std::uint8_t { nearest, zero, down, up };

/// A comparison is the set of the outcomes for which it holds.
enum Outcome : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

struct Operand {
  enum class Kind : std::uint8_t { none, reg, constant, special };

  Kind kind = Kind::none;   ///< A result of no kind is discarded.
  bool negated = false;     ///< Of a predicate.
  std::uint32_t index = 0;  ///< Into `registers` or `constants`, or a `Special`.

  [[nodiscard]] bool is_register() const { return kind == Kind::reg; }
};

/// A line of the CUDA source. Code from the toolkit's headers has the line that called it.
struct Place {
  int file = 0;  ///< Into `Program::files`.
  int line = 0;  ///< 0 if the PTX has no line information.

  auto operator<=>(const Place&) const = default;
};

inline constexpr int most_results = 4;
inline constexpr int most_sources = 5;

struct Instruction {
  Op op = Op::nop;
  Mode mode = Mode::none;
  Type type = Type::none;
  Type source_type = Type::none;  ///< The second type of cvt, set and dp4a; otherwise `type`.
  Space space = Space::generic;
  Rounding rounding = Rounding::nearest;
  std::uint8_t outcomes = 0;  ///< Of setp and set.
  bool to_integer = false;    ///< cvt rounds to a whole number.
  bool flushes = false;       ///< Subnormal numbers count as zero.
  bool saturates = false;     ///< .sat, and .clamp.
  bool relu = false;
  bool keeps_nan = false;
  bool read_only = false;    ///< ld.global.nc.
  bool carries_in = false;   ///< The last source is the carry.
  bool carries_out = false;  ///< The last result is the carry.

  Operand guard;
  std::vector<Operand> results;
  std::vector<Operand> sources;
  std::int64_t offset = 0;
  std::int64_t source_offset = 0;  ///< Of the address that `copy` reads.
  int access_bytes = 0;            ///< In each lane.
  std::vector<std::uint32_t> targets;

  std::string name;  ///< As written: "ld.global.f32". For `unsupported`, what is not supported.
  int ptx_line = 0;
  Place place;
};

/// A parameter of the kernel, or a variable in global or constant memory.
struct Variable {
  std::string name;
  Type type = Type::none;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;  ///< Of a parameter, among all.
  bool is_array = false;     ///< A structure is an array of bytes.
  std::string initial;       ///< Its first bytes. The rest are zero.
};

// Region r of global memory starts at (r + 1) << region_bits. Region 0 is the parameters, then come the
// variables, then the buffers. Shared and local addresses count from 0, and have a window each among generic
// addresses.
inline constexpr int region_bits = 40;
inline constexpr std::uint64_t shared_window = std::uint64_t{1} << 60;
inline constexpr std::uint64_t local_window = std::uint64_t{2} << 60;

constexpr std::uint64_t region_address(std::size_t region) { return (region + 1) << region_bits; }

constexpr std::int64_t volume(const Dim3& extents) { return extents[0] * extents[1] * extents[2]; }

/// The position of element `index` of a box, with x running fastest.
constexpr Dim3 position_in(const Dim3& extents, std::int64_t index) {
  return {index % extents[0], index / extents[0] % extents[1], index / extents[0] / extents[1]};
}

struct Program {
  std::string name;               ///< Mangled.
  std::string ptx_name;           ///< What messages call the PTX.
  std::vector<Instruction> code;  ///< Ends with `exit`.
  std::vector<Type> registers;
  std::vector<std::uint64_t> constants;  ///< Immediates, and the addresses of variables.
  std::vector<Variable> parameters;
  std::vector<Variable> variables;
  std::vector<std::string> files;

  std::uint64_t shared_bytes = 0;  ///< Static. Dynamic shared memory starts here.
  bool has_dynamic_shared = false;
  std::uint64_t local_bytes = 0;     ///< Of each thread, with the frames.
  std::int64_t most_threads = 1024;  ///< From __launch_bounds__.
  Dim3 required_block{};             ///< Zeros if any will do.

  [[nodiscard]] bool reads(Special special) const;

  /// Whether it has shuffles, votes or the like, which only run on warps of 32.
  [[nodiscard]] bool needs_warp_of_32() const;

  /// "blur.cu:12", or the line of the PTX if there is no other.
  [[nodiscard]] std::string where(const Instruction& instruction) const;
};

/// The mangled names of the kernels in a module.
std::vector<std::string> kernels_in(std::string_view ptx, const std::string& ptx_name);

/// Throws an InputError with the line if the text is not PTX.
Program read_kernel(std::string_view ptx, const std::string& ptx_name, std::string_view kernel);

}  // namespace warpfit::ptx
