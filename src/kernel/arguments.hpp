// From the arguments that a user writes to the memory that a launch starts with.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/expression.hpp"
#include "kernel/ptx/memory.hpp"
#include "warpfit/kernel.hpp"

namespace warpfit::kernel {

struct Parameter {
  std::string name;  ///< Empty if the input does not tell.
  std::string type;  ///< In C++, as far as it is known: "float const*".
};

/// What `ptx::GlobalMemory` is made from.
struct Bound {
  std::vector<ptx::Contents> regions;
  std::vector<std::size_t> pointers;  ///< Where the parameters hold the address of a buffer.
};

/// The values of the scalar arguments, added to `names`. Each may use those before it.
Names with_scalars(const std::vector<KernelArgument>& arguments, Names names);

/// Buffers are sized by `declared`, and scalars take their values from `actual`. Throws an InputError that
/// says what to add or change if the arguments do not suit the parameters.
Bound bind(const ptx::Program& program, const std::vector<Parameter>& parameters,
           const std::vector<KernelArgument>& arguments, const Names& declared, const Names& actual);

}  // namespace warpfit::kernel
