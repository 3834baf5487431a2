#include "kernel/ptx/module.hpp"

#include <algorithm>

namespace warpfit::ptx {
namespace {

constexpr std::uint64_t most_bytes = std::uint64_t{1} << 36;

/// The words before a name. Inline assembly may run them together, as in .reg.b32.
Declaration read_qualifiers(Cursor& cursor) {
  Declaration declaration;
  std::uint64_t width = 1;
  bool of_pointee = false;
  while (cursor.peek().starts_with('.')) {
    for (std::string_view rest = cursor.take(); !rest.empty();) {
      const std::string_view word = rest.substr(1, rest.find('.', 1) - 1);
      rest.remove_prefix(word.size() + 1);
      of_pointee |= word == "ptr";
      if (word == "align") {
        const std::uint64_t alignment = std::max<std::uint64_t>(1, cursor.take_count(1 << 16));
        if (!of_pointee) declaration.alignment = alignment;
      }
      if (word == "attribute") cursor.skip_past(")");
      if (word == "v2" || word == "v4") width = word[1] - '0';
      if (!of_pointee) declaration.space = space_named(word).value_or(declaration.space);
      declaration.type = type_named(word).value_or(declaration.type);
    }
  }
  declaration.bytes = width * bytes_of(declaration.type);
  declaration.alignment = std::max(declaration.alignment, declaration.bytes);
  return declaration;
}

Declaration read_name(Cursor& cursor, Declaration declaration) {
  declaration.name = cursor.take();
  if (cursor.accept("<")) {
    declaration.is_family = true;
    cursor.skip_past(">");
  }
  while (cursor.accept("[")) {
    declaration.is_array = true;
    declaration.bytes *= cursor.peek() == "]" ? 0 : cursor.take_count(most_bytes / (declaration.bytes + 1));
    cursor.expect("]");
  }
  return declaration;
}

std::vector<Declaration> read_parameters(Cursor& cursor) {
  std::vector<Declaration> parameters;
  if (!cursor.accept("(")) return parameters;
  while (!cursor.accept(")")) {
    if (!parameters.empty()) cursor.expect(",");
    parameters.push_back(read_name(cursor, read_qualifiers(cursor)));
  }
  return parameters;
}

Dim3 read_extents(Cursor& cursor) {
  Dim3 extents{1, 1, 1};
  for (std::int64_t& extent : extents) {
    extent = static_cast<std::int64_t>(cursor.take_count(1 << 16));
    if (!cursor.accept(",")) break;
  }
  return extents;
}

Function read_function(Cursor& cursor) {
  Function function{.is_kernel = cursor.take() == ".entry"};
  function.results = read_parameters(cursor);
  function.name = cursor.take();
  function.parameters = read_parameters(cursor);
  while (cursor.peek() != "{") {
    const std::string_view word = cursor.take();
    if (word == ";") return function;
    if (word == ".pragma") cursor.skip_past(";");
    if (word == ".maxntid")
      function.most_threads = std::min(function.most_threads, volume(read_extents(cursor)));
    if (word == ".reqntid") function.required_block = read_extents(cursor);
  }
  function.body = cursor;
  cursor.skip_braces();
  return function;
}

}  // namespace

bool starts_declaration(std::string_view word) {
  if (!word.starts_with('.')) return false;
  word = word.substr(1, word.find('.', 1) - 1);
  return word == "reg" || space_named(word);
}

std::vector<Declaration> read_declarations(Cursor& cursor) {
  const Declaration qualifiers = read_qualifiers(cursor);
  std::vector<Declaration> declarations;
  do {
    declarations.push_back(read_name(cursor, qualifiers));
    if (cursor.accept("=")) {
      declarations.back().initializer = cursor;
      cursor.skip_past(";");
      return declarations;
    }
  } while (cursor.accept(","));
  cursor.expect(";");
  return declarations;
}

Module::Module(std::string_view text, const std::string& name) : tokens(tokenize(text)) {
  Cursor cursor(tokens.data(), name);
  if (cursor.peek() != ".version") cursor.fail("this is not PTX, which starts with .version");
  while (!cursor.peek().empty()) {
    const int line = cursor.line();
    if (cursor.peek() == ".entry" || cursor.peek() == ".func") {
      Function function = read_function(cursor);
      if (Function& known = functions[function.name]; !known.body) known = std::move(function);
    } else if (starts_declaration(cursor.peek())) {
      for (const Declaration& variable : read_declarations(cursor)) variables[variable.name] = variable;
    } else if (cursor.accept(".file")) {
      const std::uint64_t number = cursor.take_count(1 << 20);
      const std::string_view path = cursor.take();
      files[number] = path.substr(1, path.size() - 2);
      cursor.skip_line(line);
    } else if (cursor.accept(".section")) {
      cursor.take();
      cursor.skip_braces();
    } else if (cursor.accept(".address_size")) {
      if (!cursor.accept("64")) cursor.fail("only 64-bit addresses are supported");
    } else if (position_among(".version .target .pragma .alias", cursor.peek())) {
      cursor.skip_line(line);
    } else if (position_among(".visible .extern .weak .common", cursor.peek())) {
      cursor.take();
    } else {
      cursor.expect(".entry");
    }
  }
}

}  // namespace warpfit::ptx
