#include "kernel/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/arithmetic.hpp"
#include "kernel/ptx/reals.hpp"
#include "kernel/ptx/tokens.hpp"
#include "warpfit/error.hpp"

namespace warpfit::kernel {
namespace {

using ptx::Type;
constexpr std::size_t npos = std::string::npos;

bool is_structure(std::string_view value) { return trimmed(value).starts_with('{'); }
bool is_buffer(std::string_view value) { return !is_structure(value) && value.find('[') != npos; }
bool is_scalar(const KernelArgument& argument) {
  return !argument.bytes && !is_buffer(argument.value) && !is_structure(argument.value);
}

Type element_type(std::string_view word) {
  std::string name(trimmed(word));
  if (name.starts_with('i')) name[0] = 's';
  const auto type = ptx::type_named(name);
  if (!type || *type == Type::pred || ptx::is_pair(*type)) {
    throw InputError("'" + std::string(word) +
                     "' is not a type; there are f16, bf16, f32, f64, i8 to i64 and u8 to u64");
  }
  return *type;
}

template <class Work>
void about(const KernelArgument& argument, const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError("argument " + argument.name + ": " + error.what());
  }
}

std::string scalar_bytes(Number number, Type type) {
  std::uint64_t bits = 0;
  if (ptx::is_float(type)) {
    bits = ptx::from_real(static_cast<double>(number.value), type);
  } else {
    const long double end = std::ldexp(1.0L, ptx::bits_of(type));
    if (number.value != std::trunc(number.value) || number.value >= end || number.value < -end / 2) {
      throw InputError("it must be an integer of " + std::to_string(ptx::bits_of(type)) + " bits");
    }
    bits = static_cast<std::uint64_t>(number.value < 0 ? number.value + end : number.value);
  }
  return {reinterpret_cast<const char*>(&bits), static_cast<std::size_t>(ptx::bytes_of(type))};
}

void read_fill(std::string_view fill, const Names& names, ptx::Pattern& pattern) {
  const auto value = [&](std::string_view text) { return static_cast<double>(evaluate(text, names).value); };
  if (const std::size_t dots = fill.find(".."); dots != npos) {
    pattern.low = value(fill.substr(0, dots));
    pattern.range = value(fill.substr(dots + 2)) - pattern.low + (ptx::is_float(pattern.type) ? 0 : 1);
    if (pattern.range <= 0) throw InputError("the range '" + std::string(fill) + "' is empty");
  } else {
    Names counting = names;
    counting["index"] = {0, false};
    pattern.low = static_cast<double>(evaluate(fill, counting).value);
    counting["index"].value = 1;
    pattern.step = static_cast<double>(evaluate(fill, counting).value) - pattern.low;
    pattern.range = 0;
  }
  if (!ptx::is_float(pattern.type) &&
      !(std::abs(pattern.low) + pattern.range + std::abs(pattern.step) * 0x1p36 < 0x1p63)) {
    throw InputError("the values '" + std::string(fill) + "' are too large");
  }
}

ptx::Contents read_buffer(const KernelArgument& argument, const Names& names, std::size_t seed) {
  if (argument.bytes)
    return {argument.name, argument.bytes->size(), {element_type(argument.value)}, argument.bytes};
  const std::string_view value = trimmed(argument.value);
  const std::size_t open = value.find('[');
  const std::size_t close = value.find(']', open);
  if (close == npos || (close + 1 < value.size() && value[close + 1] != ':')) {
    throw InputError("write a buffer as f32[COUNT], with :LOW..HIGH or :VALUE after it if need be");
  }
  const Type type = element_type(value.substr(0, open));
  const std::int64_t count =
      evaluate_count(value.substr(open + 1, close - open - 1), names, 0, std::int64_t{1} << 36);
  ptx::Pattern pattern{.type = type,
                       .low = ptx::is_float(type) ? 0.5 : 1,
                       .range = ptx::is_float(type) ? 1.0 : 100.0,
                       .seed = seed};
  if (close + 1 < value.size()) read_fill(value.substr(close + 2), names, pattern);
  return {argument.name, static_cast<std::uint64_t>(count) * ptx::bytes_of(type), pattern};
}

bool is_pointer(const Parameter& parameter) { return parameter.type.find_first_of("*[") != npos; }

std::string suggestion(const Parameter& parameter, const ptx::Variable& slot) {
  if (!is_pointer(parameter)) {
    if (slot.is_array) return "{i32:VALUE, f32[COUNT], ...}";
    return parameter.type.empty() && slot.bytes == 8 && !ptx::is_float(slot.type) ? "f32[COUNT] or VALUE"
                                                                                  : "VALUE";
  }
  const auto has = [&](std::string_view word) { return parameter.type.find(word) != npos; };
  const std::string whole = has("unsigned") || has("uint") || has("uchar") ? "u" : "i";
  const std::string type = has("double")     ? "f64"
                           : has("bfloat16") ? "bf16"
                           : has("half")     ? "f16"
                           : has("bool")     ? "u8"
                           : has("char")     ? whole + "8"
                           : has("short")    ? whole + "16"
                           : has("long")     ? whole + "64"
                           : has("int")      ? whole + "32"
                                             : "f32";
  return type + "[COUNT]";
}

/// Whether a variable's name, which may be mangled, is this one.
bool is_named(const ptx::Variable& variable, const std::string& name) {
  return variable.name == name ||
         (variable.name.starts_with("_Z") && variable.name.find(std::to_string(name.size()) + name) != npos);
}

class Binder {
 public:
  Binder(const ptx::Program& program, const Names& declared, const Names& actual)
      : program_(program), declared_(declared), actual_(actual), bound_{ptx::fixed_regions(program, {})} {}

  bool fill_variable(const KernelArgument& argument) {
    const auto variable = std::ranges::find_if(
        program_.variables, [&](const auto& each) { return is_named(each, argument.name); });
    if (variable == program_.variables.end()) return false;
    ptx::Contents& region = bound_.regions[variable - program_.variables.begin() + 1];
    if (is_scalar(argument)) {
      region.given =
          std::make_shared<const std::string>(scalar_bytes(actual_.at(argument.name), variable->type));
    } else {
      region = read_buffer(argument, declared_, &region - bound_.regions.data());
      if (region.bytes > variable->bytes)
        throw InputError("the variable has only " + std::to_string(variable->bytes) + " bytes");
      region.bytes = variable->bytes;
    }
    return true;
  }

  void pass(const KernelArgument& argument, const Parameter& parameter, const ptx::Variable& slot) {
    bytes_.resize(slot.offset);
    const bool takes_address = is_pointer(parameter) || (parameter.type.empty() && slot.bytes == 8);
    if (is_structure(argument.value) && slot.is_array) {
      append_structure(argument);
      if (bytes_.size() > slot.offset + slot.bytes)
        throw InputError("the structure has only " + std::to_string(slot.bytes) + " bytes");
    } else if (!is_scalar(argument) && !is_structure(argument.value) && takes_address) {
      append_buffer(argument);
    } else if (is_scalar(argument) && parameter.type.find("half") != npos && slot.bytes == 2) {
      bytes_ += scalar_bytes(actual_.at(argument.name), Type::f16);
    } else if (is_scalar(argument) && !slot.is_array &&
               (!is_pointer(parameter) || actual_.at(argument.name).value == 0)) {
      bytes_ += scalar_bytes(actual_.at(argument.name), slot.type);
    } else {
      throw InputError("write it as " + suggestion(parameter, slot));
    }
    bytes_.resize(slot.offset + slot.bytes);
  }

  Bound finish() {
    bound_.regions[0] = ptx::fixed_regions(program_, bytes_)[0];
    return std::move(bound_);
  }

 private:
  void append_buffer(const KernelArgument& argument) {
    bytes_.resize(round_up(std::ssize(bytes_), 8));
    bound_.pointers.push_back(bytes_.size());
    bytes_ += scalar_bytes({static_cast<long double>(ptx::region_address(bound_.regions.size()))}, Type::u64);
    bound_.regions.push_back(read_buffer(argument, declared_, bound_.regions.size()));
  }

  void append_structure(const KernelArgument& argument) {
    const std::string_view text = trimmed(argument.value);
    if (!text.ends_with('}')) throw InputError("the structure's brace is not closed");
    for (int number = 0; const std::string_view field : split_list(text.substr(1, text.size() - 2))) {
      const std::size_t colon = field.find(':');
      if (is_buffer(field)) {
        append_buffer({argument.name + '.' + std::to_string(number), std::string(field)});
      } else if (colon == npos) {
        throw InputError("give each field its type, as in {i32:4, f32[n]}");
      } else {
        const Type type = element_type(field.substr(0, colon));
        bytes_.resize(round_up(std::ssize(bytes_), ptx::bytes_of(type)));
        bytes_ += scalar_bytes(evaluate(field.substr(colon + 1), actual_), type);
      }
      ++number;
    }
  }

  const ptx::Program& program_;
  const Names& declared_;
  const Names& actual_;
  Bound bound_;
  std::string bytes_;
};

}  // namespace

Names with_scalars(const std::vector<KernelArgument>& arguments, Names names) {
  for (const KernelArgument& argument : arguments) {
    if (std::ranges::count(arguments, argument.name, &KernelArgument::name) > 1)
      throw InputError("argument " + argument.name + " is given twice");
    if (is_scalar(argument))
      about(argument, [&] { names.insert_or_assign(argument.name, evaluate(argument.value, names)); });
  }
  return names;
}

Bound bind(const ptx::Program& program, const std::vector<Parameter>& parameters,
           const std::vector<KernelArgument>& arguments, const Names& declared, const Names& actual) {
  Binder binder(program, declared, actual);
  std::vector<const KernelArgument*> passed(parameters.size());
  std::string strays;
  for (const KernelArgument& argument : arguments) {
    std::size_t at = std::ranges::find(parameters, argument.name, &Parameter::name) - parameters.begin();
    bool is_variable = false;
    if (at == parameters.size()) about(argument, [&] { is_variable = binder.fill_variable(argument); });
    if (is_variable) continue;
    for (std::size_t i = 0; at == parameters.size() && i < parameters.size(); ++i) {
      if (parameters[i].name.empty() && passed[i] == nullptr) at = i;
    }
    if (at < parameters.size()) passed[at] = &argument;
    // A scalar may be there only for others to use.
    if (at == parameters.size() && !is_scalar(argument))
      strays += "; the kernel has no use for " + argument.name;
  }
  std::string missing;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (passed[i] != nullptr) continue;
    const std::string name = parameters[i].name.empty() ? 'p' + std::to_string(i) : parameters[i].name;
    missing += " --arg '" + name + '=' + suggestion(parameters[i], program.parameters[i]) + "'";
  }
  if (!missing.empty()) throw InputError("arguments are missing; add" + missing + strays);
  if (!strays.empty()) throw InputError(strays.substr(2));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    about(*passed[i], [&] { binder.pass(*passed[i], parameters[i], program.parameters[i]); });
  }
  return binder.finish();
}

}  // namespace warpfit::kernel
