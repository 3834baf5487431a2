#include "kernel/subject.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "core/arithmetic.hpp"

namespace warpfit::kernel {
namespace {

constexpr std::size_t npos = std::string::npos;
constexpr std::string_view axes = "xyz";
constexpr Dim3 largest_grid{INT32_MAX, 65535, 65535};
constexpr Dim3 largest_block{1024, 1024, 64};

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

/// Where the list of parameters opens in a demangled name.
std::size_t parameters_start(std::string_view signature) {
  int depth = 0;
  for (std::size_t i = signature.size(); signature.ends_with(')') && i-- > 0;) {
    depth += static_cast<int>(signature[i] == ')') - static_cast<int>(signature[i] == '(');
    if (depth == 0) return i;
  }
  return signature.size();
}

std::string launch_name(const std::string& mangled) {
  const std::string signature = demangled(mangled);
  const std::string name = signature.substr(0, parameters_start(signature));
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::string without_blanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::vector<Parameter> parameters_of(const ptx::Program& program, const Source& source) {
  std::vector<Parameter> parameters(program.parameters.size());
  const std::string signature = demangled(program.name);
  for (const std::vector<std::string>& declarations : source.signatures(base_name(signature))) {
    if (declarations.size() != parameters.size()) continue;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const std::string_view name = declared_name(declarations[i]);
      parameters[i] = {std::string(name), declarations[i]};
      parameters[i].type.erase(name.data() - declarations[i].data(), name.size());
      // An alias may hide a pointer.
      if (parameters[i].type.find('*') == npos && program.parameters[i].bytes == 8)
        parameters[i].type.clear();
    }
  }
  const std::size_t open = parameters_start(signature);
  if (open == signature.size()) return parameters;
  const std::vector<std::string_view> types =
      split_list(std::string_view(signature).substr(open + 1, signature.size() - open - 2));
  for (std::size_t i = 0; types.size() == parameters.size() && i < types.size(); ++i) {
    // A structure that is passed by value is no pointer, even if its template arguments are.
    parameters[i].type = program.parameters[i].is_array ? types[i].substr(0, types[i].find('<')) : types[i];
  }
  return parameters;
}

void add_extents(const std::string& name, const Dim3& extents, Names& names) {
  for (int axis = 0; axis < 3; ++axis)
    names[name + '.' + axes[axis]] = {static_cast<long double>(extents[axis])};
}

Names names_for(const Dim3& block, const Problem& problem) {
  Names names = problem.scalars;
  add_extents("block", block, names);
  add_extents("blockDim", block, names);
  add_extents("size", problem.size, names);
  names.emplace("threads", Number{static_cast<long double>(ptx::volume(block))});
  return names;
}

bool sounds_like_a_block(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  const std::array parts{"BLOCK", "BLK", "TILE", "THREAD", "TPB", "BDIM", "BSIZE", "WG_", "GROUP"};
  return name == "BS" || name == "BX" || name == "BY" ||
         std::ranges::any_of(parts, [&](const char* part) { return name.find(part) != npos; });
}

}  // namespace

Subject::Subject(KernelLaunch launch, Toolchain toolchain)
    : launch_(std::move(launch)), toolchain_(std::move(toolchain)), source_(launch_), problem_{launch_.size} {
  double threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (launch_.size[axis] < 1) throw InputError("the size must be at least 1 each way");
    if (launch_.block[axis] < 1 || launch_.block[axis] > largest_block[axis])
      throw InputError("a block is 1 to 1024 threads wide and high, and 1 to 64 deep");
    threads *= static_cast<double>(launch_.size[axis]);
  }
  if (threads > 0x1p52) throw LimitError("the size is more than 2^52 threads");
  if (ptx::volume(launch_.block) > 1024)
    throw InputError("a block of " + to_text(launch_.block) + " has more than 1024 threads");
  add_extents("size", launch_.size, problem_.scalars);
  problem_.scalars = with_scalars(launch_.arguments, problem_.scalars);
  for (const std::string& macro : launch_.macros) {
    const std::size_t equals = macro.find('=');
    macros_.push_back({macro.substr(0, equals), equals == npos ? "block.x" : macro.substr(equals + 1)});
    if (equals == 0 || !std::ranges::all_of(macros_.back().name, in_identifier))
      throw InputError("write a macro as NAME=block.x");
  }
  if (source_.is_ptx() && !macros_.empty()) throw InputError("PTX has no macros; give the source");
  if (macros_.empty()) find_macros();
}

void Subject::find_macros() {
  const Dim3& block = launch_.block;
  for (const auto& [name, value] : source_.numeric_macros(launch_.kernel)) {
    if (value == 1 || !sounds_like_a_block(name) || std::ranges::count(macros_, name, &BlockMacro::name) > 0)
      continue;
    const std::size_t named_axis = axes.find(static_cast<char>(std::tolower(name.back())));
    const bool names_its_axis = named_axis != npos && block[named_axis] == value;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (names_its_axis ? axis == named_axis : block[axis] == value)
        macros_.push_back({name, std::string("block.") + axes[axis]});
    }
    if (value == ptx::volume(block) && std::ranges::count(block, value) == 0)
      macros_.push_back({name, "threads"});
  }
}

std::optional<MacroValues> Subject::macros_for(const Dim3& block) const {
  MacroValues values;
  const Names names = names_for(block, problem_);
  for (const BlockMacro& macro : macros_) {
    const std::int64_t value = evaluate_count(macro.expression, names, 0, INT32_MAX);
    if (values.emplace(macro.name, value).first->second != value) return std::nullopt;
  }
  return values;
}

std::string Subject::choose_kernel(const std::string& ptx, const std::string& ptx_name) const {
  const std::string& wanted = launch_.kernel;
  std::vector<std::string> matches;
  std::string listed;
  for (const std::string& mangled : ptx::kernels_in(ptx, ptx_name)) {
    const std::string name = launch_name(mangled);
    if (wanted == mangled || without_blanks(wanted) == without_blanks(name) ||
        ptx.find("warpfit_wanted = " + mangled + ';') != npos || wanted.empty() ||
        wanted == base_name(name)) {
      matches.push_back(mangled);
    }
    listed += "\n  --kernel '" + (listed.find('\'' + name + '\'') == npos ? name : mangled) + "'";
  }
  if (matches.size() == 1) return matches[0];
  const std::string file = launch_.file.string();
  if (!matches.empty()) throw InputError(file + " has several kernels; choose one with" + listed);
  const std::string missing = file + " has no kernel" + (wanted.empty() ? "" : " named " + wanted);
  if (!source_.is_ptx() && (wanted.empty() || !source_.signatures(wanted).empty())) {
    throw InputError(missing + " that is compiled; name a template with its arguments, as in --kernel '" +
                     (wanted.empty() ? "name" : wanted) + "<float>'");
  }
  throw InputError(missing + (listed.empty() ? "" : "; choose one with" + listed));
}

Kernel Subject::compile(const Dim3& block) const {
  std::string text = source_.text();
  std::string ptx_name = launch_.file.string();
  if (!source_.is_ptx()) {
    const auto macros = macros_for(block);
    if (!macros) throw InputError("a block of " + to_text(block) + " gives one macro two values");
    text = source_.with(*macros);
    if (launch_.kernel.find('<') != npos) {
      text += "\n#line 1 \"--kernel\"\n__device__ void* warpfit_wanted = (void*)" + launch_.kernel + ";\n";
    }
    text = toolchain_.compile(text, launch_.include_folders);
    ptx_name = "the PTX of " + ptx_name;
  }
  const std::string mangled = choose_kernel(text, ptx_name);
  ptx::Program program = ptx::read_kernel(text, ptx_name, mangled);
  // The compiler makes every path absolute.
  const std::string here = std::filesystem::current_path() / "";
  for (std::string& file : program.files) file.erase(0, file.starts_with(here) ? here.size() : 0);
  ptx::Flow flow(program);
  std::vector<Parameter> parameters = parameters_of(program, source_);
  const std::string name = launch_.kernel.find('<') == npos ? launch_name(mangled) : launch_.kernel;
  return {name, std::move(text), std::move(program), std::move(flow), std::move(parameters)};
}

ptx::Launch Subject::shape(const Dim3& block, const Problem& problem) const {
  Names names = names_for(block, problem);
  for (const auto& [name, value] : macros_for(block).value_or(MacroValues()))
    names[name] = {static_cast<long double>(value)};
  ptx::Launch shape{.block = block};
  const std::vector<std::string_view> extents = split_list(launch_.grid);
  if (extents.size() > 3) throw InputError("a grid has at most three extents");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (extents.empty()) shape.grid[axis] = divide_up(problem.size[axis], block[axis]);
    if (axis < extents.size()) shape.grid[axis] = evaluate_count(extents[axis], names, 1, largest_grid[axis]);
    if (shape.grid[axis] > largest_grid[axis]) {
      throw InputError("a grid of " + std::to_string(shape.grid[axis]) + " blocks along " + axes[axis] +
                       " is more than CUDA's " + std::to_string(largest_grid[axis]));
    }
  }
  if (!launch_.shared.empty()) shape.shared_bytes = evaluate_count(launch_.shared, names, 0, INT32_MAX);
  return shape;
}

Bound Subject::bind(const Kernel& kernel, const Problem& problem) const {
  if (kernel.program.has_dynamic_shared && launch_.shared.empty()) {
    throw InputError("the kernel has dynamic shared memory; add its bytes, as in --shared '4 * threads'");
  }
  return kernel::bind(kernel.program, kernel.parameters, launch_.arguments, problem_.scalars,
                      problem.scalars);
}

std::string to_text(const Dim3& extents, const std::string& separator) {
  std::string text = std::to_string(extents[0]);
  for (int axis = 1; axis < (extents[2] > 1 ? 3 : extents[1] > 1 ? 2 : 1); ++axis)
    text += separator + std::to_string(extents[axis]);
  return text;
}

Dim3 read_extents(std::string_view text) {
  std::string list(text);
  std::ranges::replace(list, 'x', ',');
  const std::vector<std::string_view> parts = split_list(list);
  if (parts.empty() || parts.size() > 3) throw InputError("write X, X,Y or X,Y,Z");
  Dim3 extents{1, 1, 1};
  for (std::size_t axis = 0; axis < parts.size(); ++axis)
    extents[axis] = evaluate_count(parts[axis], {}, 1, std::int64_t{1} << 41);
  return extents;
}

}  // namespace warpfit::kernel
