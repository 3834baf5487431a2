// Reads a kernel's body. At a call it reads the callee's body in place, with new registers.
#include <algorithm>
#include <map>

#include "kernel/ptx/opcode.hpp"
#include "kernel/ptx/operands.hpp"
#include "warpfit/error.hpp"

namespace warpfit::ptx {
namespace {

constexpr int deepest_call = 24;
constexpr std::size_t deepest_scope = 200;
constexpr std::size_t most_instructions = 1 << 20;
constexpr std::size_t most_for_recursion = 1 << 14;  // Two recursive calls double the code at each level.

bool is_toolkit_header(std::string_view path) {
  const auto has = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  return has("/include/") && (has("/targets/") || has("/cuda") || has("/c++/") || has("/bin/../"));
}

struct Jump {
  std::size_t from;
  std::string_view label;
  Cursor cursor;
};

/// Labels and the jumps to them, within one pair of braces.
struct Labels {
  std::map<std::string_view, std::uint32_t> places;
  std::vector<Jump> jumps;
};

/// One copy of a function.
struct Body {
  std::vector<Scope> scopes;
  std::vector<Labels> labels;
  std::map<std::string_view, std::vector<std::string_view>> tables;  ///< For indexed branches.
  std::vector<std::size_t> returns;
};

class Reader {
 public:
  Reader(const Module& module, Program& program)
      : module_(module), program_(program), symbols_(module, program) {}

  void read(const Function& kernel, const Cursor& start) {
    program_.most_threads = kernel.most_threads;
    program_.required_block = kernel.required_block;
    Scope parameters;
    for (const Declaration& parameter : kernel.parameters)
      symbols_.declare_parameter(parameter, parameters, start);
    read_body(kernel, start, std::move(parameters));
    program_.code.push_back({.op = Op::exit, .name = "exit", .ptx_line = start.line(), .place = place_});
    symbols_.finish();
  }

 private:
  void read_body(const Function& function, Cursor cursor, Scope parameters) {
    calls_.push_back(&function);
    Body body{.scopes = {std::move(parameters)}};
    do {
      read_statement(cursor, body);
    } while (!body.labels.empty());
    for (const std::size_t from : body.returns) program_.code[from].targets = {next()};
    calls_.pop_back();
  }

  [[nodiscard]] std::uint32_t next() const { return program_.code.size(); }

  void read_statement(Cursor& cursor, Body& body) {
    if (++statements_ > 4 * most_instructions || next() > most_instructions)
      cursor.fail("the kernel is too long");
    if (cursor.accept("{")) {
      if (body.scopes.size() > deepest_scope) cursor.fail("braces nest too deeply");
      body.scopes.emplace_back();
      body.labels.emplace_back();
    } else if (cursor.accept("}")) {
      close_scope(body);
    } else if (cursor.peek() == ".loc") {
      read_place(cursor);
    } else if (starts_declaration(cursor.peek())) {
      for (const Declaration& declared : read_declarations(cursor))
        symbols_.declare(declared, body.scopes.back(), cursor);
    } else if (cursor.peek().starts_with('.')) {
      cursor.skip_past(";");
    } else if (!cursor.accept(";") && !read_label(cursor, body)) {
      read_instruction(cursor, body);
    }
  }

  bool read_label(Cursor& cursor, Body& body) {
    Cursor ahead = cursor;
    const std::string_view name = ahead.take();
    if (!ahead.accept(":")) return false;
    cursor = ahead;
    body.labels.back().places[name] = next();
    if (cursor.accept(".branchtargets")) {
      do {
        body.tables[name].push_back(cursor.take());
      } while (cursor.accept(","));
    }
    return true;
  }

  void close_scope(Body& body) {
    const Labels closed = std::move(body.labels.back());
    body.labels.pop_back();
    body.scopes.pop_back();
    for (const Jump& jump : closed.jumps) {
      if (const auto found = closed.places.find(jump.label); found != closed.places.end()) {
        program_.code[jump.from].targets.push_back(found->second);
      } else if (body.labels.empty()) {
        jump.cursor.fail("the branch goes to a label that is not there");
      } else {
        body.labels.back().jumps.push_back(jump);
      }
    }
  }

  void read_place(Cursor& cursor) {
    const int line = cursor.line();
    const auto take_position = [&] {
      cursor.take();
      std::array<std::uint64_t, 3> position{};
      for (std::uint64_t& part : position) part = cursor.take_count(INT32_MAX);
      return position;
    };
    const auto position = take_position();
    const auto file = module_.files.find(position[0]);
    if (file != module_.files.end() && !is_toolkit_header(file->second) && position[1] > 0) {
      auto known = std::ranges::find(program_.files, file->second);
      if (known == program_.files.end()) known = program_.files.emplace(known, file->second);
      place_ = {static_cast<int>(known - program_.files.begin()), static_cast<int>(position[1])};
    } else {
      while (cursor.line() == line && cursor.peek() != "inlined_at") cursor.take();
      if (cursor.line() == line) {
        if (const auto caller = places_.find(take_position()); caller != places_.end())
          place_ = caller->second;
      }
    }
    places_[position] = place_;
    cursor.skip_line(line);
  }

  Operand read_register(Cursor& cursor, Body& body) {
    const bool negated = cursor.accept("!");
    const auto symbol = symbols_.find(cursor.take(), body.scopes, cursor);
    if (!symbol || symbol->space != Space::generic) cursor.fail("expected a register");
    Operand operand = symbols_.operand_of(*symbol);
    operand.negated = negated;
    return operand;
  }

  void read_instruction(Cursor& cursor, Body& body) {
    const Operand guard = cursor.accept("@") ? read_register(cursor, body) : Operand{};
    const int line = cursor.line();
    const std::string_view name = cursor.take();
    Instruction instruction = decode_opcode(name);
    instruction.guard = guard;
    instruction.ptx_line = line;
    instruction.place = place_;
    if (name == "call" || name == "call.uni") return read_call(std::move(instruction), cursor, body);
    if (instruction.op == Op::bra) {
      read_branch(instruction, cursor, body);
    } else {
      read_operands(instruction, cursor, symbols_, body.scopes);
    }
    if (instruction.op == Op::unsupported) instruction.name = "the instruction " + instruction.name;
    // Only a kernel's parameters are in parameter space.
    if (instruction.op == Op::st && instruction.space == Space::parameter) instruction.space = Space::frame;
    program_.code.push_back(std::move(instruction));
  }

  void read_branch(Instruction& instruction, Cursor& cursor, Body& body) {
    std::vector<Jump>& jumps = body.labels.back().jumps;
    if (instruction.name.starts_with("ret")) {
      if (calls_.size() == 1) {
        instruction.op = Op::exit;
      } else {
        body.returns.push_back(next());
      }
    } else if (instruction.name.starts_with("brx")) {
      instruction.sources = {read_register(cursor, body)};
      cursor.expect(",");
      const auto table = body.tables.find(cursor.take());
      if (table == body.tables.end()) cursor.fail("the branch has no list of targets");
      for (const std::string_view label : table->second) jumps.push_back({next(), label, cursor});
    } else {
      jumps.push_back({next(), cursor.take(), cursor});
    }
    cursor.expect(";");
  }

  /// Empty if one is not a name.
  std::vector<Symbol> read_arguments(Cursor& cursor, Body& body) {
    std::vector<Symbol> arguments;
    bool all_named = true;
    if (!cursor.accept("(")) return arguments;
    while (!cursor.accept(")")) {
      const auto symbol = symbols_.find(cursor.take(), body.scopes, cursor);
      all_named &= symbol.has_value();
      if (symbol) arguments.push_back(*symbol);
      cursor.accept(",");
    }
    cursor.accept(",");
    return all_named ? arguments : std::vector<Symbol>();
  }

  void read_call(Instruction call, Cursor& cursor, Body& body) {
    const std::vector<Symbol> results = read_arguments(cursor, body);
    const std::string name(cursor.take());
    cursor.accept(",");
    const std::vector<Symbol> arguments = read_arguments(cursor, body);
    cursor.skip_past(";");

    const auto found = module_.functions.find(name);
    const Function* callee = found == module_.functions.end() ? nullptr : &found->second;
    const bool recurs = std::ranges::count(calls_, callee) > 0;
    call.name = callee == nullptr ? "a call through a pointer" : "a call to " + name;
    if (name == "vprintf") call.op = Op::nop;
    if (name == "__assertfail") call.op = Op::trap;
    if (calls_.size() > deepest_call || (recurs && next() > most_for_recursion)) {
      call.name += " at this depth";
    } else if (callee != nullptr && callee->body && callee->results.size() == results.size() &&
               callee->parameters.size() == arguments.size()) {
      Scope scope;
      for (std::size_t i = 0; i < results.size(); ++i) scope.symbols[callee->results[i].name] = results[i];
      for (std::size_t i = 0; i < arguments.size(); ++i)
        scope.symbols[callee->parameters[i].name] = arguments[i];
      return inline_call(std::move(call), *callee, *callee->body, std::move(scope));
    }
    program_.code.push_back(std::move(call));
  }

  void inline_call(Instruction call, const Function& callee, const Cursor& start, Scope scope) {
    const std::size_t at = next();
    const bool is_guarded = call.guard.is_register();
    call.op = is_guarded ? Op::bra : Op::nop;
    call.guard.negated = !call.guard.negated;
    program_.code.push_back(std::move(call));
    read_body(callee, start, std::move(scope));
    if (is_guarded) program_.code[at].targets = {next()};
    place_ = program_.code[at].place;
  }

  const Module& module_;
  Program& program_;
  Symbols symbols_;
  std::vector<const Function*> calls_;
  std::size_t statements_ = 0;
  Place place_;
  std::map<std::array<std::uint64_t, 3>, Place> places_;  ///< By file, line and column.
};

}  // namespace

std::vector<std::string> kernels_in(std::string_view ptx, const std::string& ptx_name) {
  const Module module(ptx, ptx_name);
  std::vector<std::string> names;
  for (const auto& [name, function] : module.functions) {
    if (function.is_kernel && function.body) names.emplace_back(name);
  }
  return names;
}

Program read_kernel(std::string_view ptx, const std::string& ptx_name, std::string_view kernel) {
  const Module module(ptx, ptx_name);
  Program program{.name = std::string(kernel), .ptx_name = ptx_name};
  for (const auto& [name, function] : module.functions) {
    if (name != kernel || !function.is_kernel || !function.body) continue;
    Reader(module, program).read(function, *function.body);
    return program;
  }
  throw InputError(ptx_name + " has no kernel " + program.name);
}

bool Program::reads(Special special) const {
  return std::ranges::any_of(code, [&](const Instruction& instruction) {
    return std::ranges::any_of(instruction.sources, [&](const Operand& source) {
      return source.kind == Operand::Kind::special && source.index == static_cast<std::uint32_t>(special);
    });
  });
}

bool Program::needs_warp_of_32() const { return std::ranges::any_of(code, is_collective, &Instruction::op); }

std::string Program::where(const Instruction& instruction) const {
  if (instruction.place.line == 0) return ptx_name + ':' + std::to_string(instruction.ptx_line);
  return files[instruction.place.file] + ':' + std::to_string(instruction.place.line);
}

}  // namespace warpfit::ptx
