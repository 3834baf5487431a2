#include "kernel/advise/shapes.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/arithmetic.hpp"

namespace warpfit::kernel {
namespace {

using ptx::Special;
constexpr std::int64_t unasked_shared_bytes = 48 << 10;  // More needs a call that the user may not make.

bool macros_follow(const Subject& subject, int axis) {
  return std::ranges::any_of(subject.macros(), [&](const BlockMacro& macro) {
    return macro.expression.find(std::string(".") + "xyz"[axis]) != std::string::npos ||
           macro.expression.find("threads") != std::string::npos;
  });
}

/// The extents to try along one axis.
std::vector<std::int64_t> extents_along(const Subject& subject, const ptx::Program& program, int axis,
                                        std::vector<std::string>& notes) {
  const KernelLaunch& launch = subject.launch();
  const std::string name(1, "xyz"[axis]);
  const std::int64_t own = launch.block[axis];
  const bool is_flat = own == 1 && launch.size[axis] == 1;
  if (!program.reads(along(Special::tid_x, axis))) {
    if (!is_flat) notes.push_back("the kernel never reads threadIdx." + name + ", so that extent stays");
    return {own};
  }
  if (!program.reads(along(Special::ntid_x, axis)) && !macros_follow(subject, axis)) {
    if (!is_flat)
      notes.push_back("the kernel never reads blockDim." + name +
                      ", so it counts on that extent; if a macro holds it, add --macro NAME=block." + name);
    return {own};
  }
  // With a grid of the user's own, the size does not bound the block.
  const std::int64_t needed = launch.grid.empty() || is_flat ? std::max(own, launch.size[axis]) : 1024;
  const auto most = static_cast<std::int64_t>(
      std::bit_ceil<std::uint64_t>(std::max<std::int64_t>(needed, axis == 0 ? warp_size : 1)));
  std::vector<std::int64_t> extents;
  for (const std::int64_t extent :
       {1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 96, 128, 192, 256, 384, 512, 768, 1024}) {
    if (extent <= std::min<std::int64_t>(most, axis == 2 ? 16 : 1024)) extents.push_back(extent);
  }
  if (std::ranges::count(extents, own) == 0 && own > 1024 / warp_size) extents.push_back(own);
  return extents;
}

/// Whole warps, in powers of two, and a few shapes in between for occupancies that those miss.
bool is_worth_trying(const Dim3& block, const std::array<std::vector<std::int64_t>, 3>& extents) {
  const std::int64_t threads = ptx::volume(block);
  if (threads > 1024 || threads < warp_size) return false;
  Dim3 chosen = block;
  for (int axis = 0; axis < 3; ++axis) chosen[axis] = extents[axis].size() == 1 ? 1 : block[axis];
  if (extents[2].size() > 1 && extents[1].size() > 1 &&
      (threads < 64 || threads > 512 || block[1] > 16 || block[2] > 8))
    return false;
  if (std::has_single_bit<std::uint64_t>(ptx::volume(chosen))) return true;
  return block[2] == 1 && threads % warp_size == 0 && (chosen[1] == 1 || block[0] == warp_size) &&
         (threads <= 384 || extents[1].size() == 1);
}

std::shared_ptr<const Variant> make_variant(const Subject& subject, const Dim3& block,
                                            const MacroValues& macros) {
  Kernel kernel = subject.compile(block);
  Binary binary = subject.toolchain().assemble(kernel.ptx, kernel.program.name);
  return std::make_shared<const Variant>(Variant{std::move(kernel), std::move(binary), macros});
}

int blocks_by_registers(const Shape& shape) {
  // Each of four schedulers has a quarter of the registers, and hands them to warps in units of 256.
  const std::int64_t each_warp = round_up(std::max(1, shape.variant->binary.registers) * warp_size, 256);
  return static_cast<int>(4 * (16384 / each_warp) / divide_up(shape.threads(), warp_size));
}

/// Empty if nothing does.
std::string what_forbids(const Shape& shape, std::int64_t most_shared_bytes) {
  const ptx::Program& program = shape.program();
  if (shape.threads() > program.most_threads)
    return "its launch bounds allow " + std::to_string(program.most_threads) + " threads";
  if (program.required_block[0] != 0 && program.required_block != shape.launch.block)
    return "it requires a block of " + to_text(program.required_block);
  if (blocks_by_registers(shape) == 0)
    return "its " + std::to_string(shape.variant->binary.registers) + " registers a thread do not fit";
  return shape.shared_bytes() > most_shared_bytes ? "the shared memory does not fit" : "";
}

}  // namespace

int resident_blocks(const Shape& shape, const Profile& profile) {
  constexpr std::int64_t most = 32;
  constexpr std::int64_t reserved_bytes = 1024;  // Of shared memory, for each block.
  const std::int64_t by_warps = profile.warps_per_multiprocessor / divide_up(shape.threads(), warp_size);
  const std::int64_t by_shared =
      (profile.shared_bytes_per_block + reserved_bytes) / (shape.shared_bytes() + reserved_bytes);
  return std::min(static_cast<int>(std::min({most, by_warps, by_shared})), blocks_by_registers(shape));
}

Shape shape_of(const Subject& subject, const Dim3& block) {
  return {subject.shape(block, subject.problem()),
          make_variant(subject, block, subject.macros_for(block).value_or(MacroValues()))};
}

Shape current_shape(const Subject& subject, int shared_bytes_per_block) {
  const Dim3& own = subject.launch().block;
  Shape current = shape_of(subject, own);
  if (const std::string cause = what_forbids(current, shared_bytes_per_block); !cause.empty()) {
    throw InputError("the kernel cannot be launched with a block of " + to_text(own) + ": " + cause);
  }
  return current;
}

Shapes candidate_shapes(const Subject& subject, int shared_bytes_per_block) {
  const Shape current = current_shape(subject, shared_bytes_per_block);
  Shapes shapes{{current}};
  std::array<std::vector<std::int64_t>, 3> extents;
  for (int axis = 0; axis < 3; ++axis)
    extents[axis] = extents_along(subject, current.program(), axis, shapes.notes);

  std::vector<std::pair<ptx::Launch, MacroValues>> launches;
  std::map<MacroValues, std::shared_ptr<const Variant>> variants{{current.variant->macros, current.variant}};
  std::vector<std::size_t> firsts;  // The first launch of each variant that is still to be compiled.
  const Dim3 counts{std::ssize(extents[0]), std::ssize(extents[1]), std::ssize(extents[2])};
  for (std::int64_t i = 0; i < ptx::volume(counts); ++i) {
    const Dim3 at = ptx::position_in(counts, i);
    const Dim3 block{extents[0][at[0]], extents[1][at[1]], extents[2][at[2]]};
    if (block == current.launch.block || !is_worth_trying(block, extents)) continue;
    try {
      const auto macros = subject.macros_for(block);
      if (!macros) continue;
      launches.emplace_back(subject.shape(block, subject.problem()), *macros);
      if (variants.try_emplace(*macros).second) firsts.push_back(launches.size() - 1);
    } catch (const InputError&) {
      continue;  // The grid is past CUDA's limits, or has no value for this block.
    }
  }
#pragma omp parallel for schedule(dynamic)
  for (const std::size_t first : firsts) {
    const auto& [launch, macros] = launches[first];
    try {
      variants.find(macros)->second = make_variant(subject, launch.block, macros);
    } catch (const std::exception&) {
      continue;  // The source refuses this value, or its arrays no longer fit.
    }
  }
  const std::int64_t most_shared_bytes =
      current.shared_bytes() > unasked_shared_bytes ? shared_bytes_per_block : unasked_shared_bytes;
  for (const auto& [launch, macros] : launches) {
    const Shape shape{launch, variants.at(macros)};
    const std::string cause = shape.variant ? what_forbids(shape, most_shared_bytes)
                                            : "the source does not compile with their macros";
    const std::string note = "some blocks are left out: " + cause;
    if (cause.empty()) {
      shapes.all.push_back(shape);
    } else if (std::ranges::count(shapes.notes, note) == 0) {
      shapes.notes.push_back(note);
    }
  }
  return shapes;
}

}  // namespace warpfit::kernel
