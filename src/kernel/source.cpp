#include "kernel/source.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include "kernel/expression.hpp"
#include "warpfit/error.hpp"

namespace warpfit::kernel {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t npos = std::string::npos;
constexpr std::size_t most_bytes = 256 << 20;

std::string without_comments(std::string text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const std::size_t end =
          rest[1] == '/' ? rest.find('\n') : std::min(rest.find("*/", 2), rest.size()) + 2;
      char* comment = &text[i];
      std::replace_if(comment, comment + std::min(end, rest.size()), [](char c) { return c != '\n'; }, ' ');
    } else if (rest[0] == '"' || (rest[0] == '\'' && (i == 0 || !in_identifier(text[i - 1])))) {
      for (++i; i < text.size() && text[i] != rest[0] && text[i] != '\n'; ++i) i += text[i] == '\\' ? 1 : 0;
    }
  }
  return text;
}

/// Calls `visit` with each line, without its end.
template <class Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    visit(text.substr(begin, end - begin));
    begin = end + 1;
  }
}

/// What follows `#name` on this line, or nothing.
std::string_view directive(std::string_view line, std::string_view name) {
  line = trimmed(line);
  if (!line.starts_with('#')) return {};
  line = trimmed(line.substr(1));
  return line.starts_with(name) ? trimmed(line.substr(name.size())) : std::string_view();
}

bool is_directive(std::string_view line, std::string_view name) {
  return directive(line, name).data() != nullptr;
}

bool has_include_guard(std::string_view code) {
  code = trimmed(code);
  const std::size_t end = std::min(code.find('\n'), code.size());
  const std::string_view guard = directive(code.substr(0, end), "ifndef");
  return !guard.empty() && directive(code.substr(end), "define").starts_with(guard) &&
         is_directive(code.substr(code.rfind('\n') + 1), "endif");
}

std::string_view leading_identifier(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, in_identifier) - text.begin());
}

void add_identifiers(std::string_view text, std::set<std::string, std::less<>>& identifiers) {
  while (!text.empty()) {
    const std::string_view word = leading_identifier(text);
    if (!word.empty()) identifiers.emplace(word);
    text.remove_prefix(std::max<std::size_t>(1, word.size()));
  }
}

/// Just after the bracket that closes the one at `open`.
std::size_t after_partner(std::string_view code, std::size_t open) {
  const char close = code[open] == '(' ? ')' : '}';
  int depth = 0;
  for (std::size_t i = open; i < code.size(); ++i) {
    depth += static_cast<int>(code[i] == code[open]) - static_cast<int>(code[i] == close);
    if (depth == 0) return i + 1;
  }
  return code.size();
}

struct Function {
  std::string_view name;
  std::string_view parameters;
  std::string_view whole;
};

/// The definitions that have this qualifier.
std::vector<Function> functions_marked(std::string_view code, std::string_view qualifier) {
  std::vector<Function> functions;
  for (std::size_t at = code.find(qualifier); at != npos; at = code.find(qualifier, at + 1)) {
    Function function;
    std::size_t next = at;
    while ((next = code.find_first_of("({;", next)) != npos && code[next] == '(') {
      const std::size_t end = after_partner(code, next);
      const std::string_view name = base_name(code.substr(at, next - at));
      if (function.name.empty() && !(name.starts_with("__") && name.ends_with("__"))) {
        function = {name, code.substr(next + 1, end - next - 2)};
      }
      next = end;
    }
    if (next == npos || code[next] != '{') continue;
    function.whole = code.substr(at, after_partner(code, next) - at);
    functions.push_back(function);
  }
  return functions;
}

std::string line_marker(int line, const fs::path& path) {
  std::string name = path.lexically_normal().string();
  std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\' || c < ' '; }, '?');
  return "#line " + std::to_string(line) + " \"" + name + "\"\n";
}

/// Empty unless the name is in quotes and the header is the user's.
fs::path find_header(std::string_view quoted, const fs::path& includer, std::vector<fs::path> folders) {
  if (!quoted.starts_with('"')) return {};
  folders.insert(folders.begin(), includer.parent_path());
  for (const fs::path& folder : folders) {
    fs::path path = folder / quoted.substr(1, quoted.find('"', 1) - 1);
    if (std::error_code absent; fs::is_regular_file(path, absent)) return path;
  }
  return {};
}

}  // namespace

std::string read_text_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::string piece(1 << 16, 0); file.read(piece.data(), std::ssize(piece)) || file.gcount() > 0;) {
    text.append(piece, 0, file.gcount());
    if (text.size() > most_bytes) throw LimitError(path.string() + " is larger than 256 MB");
  }
  if (!file.eof()) throw InputError("cannot read " + path.string() + ": " + std::strerror(errno));
  return text;
}

Source::Source(const KernelLaunch& launch) {
  std::string text = read_text_file(launch.file);
  if (text.find('\0') != npos) throw InputError(launch.file.string() + " is binary; give CUDA source or PTX");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  is_ptx_ = launch.file.extension() == ".ptx" || trimmed(without_comments(text)).starts_with(".version");
  if (is_ptx_) {
    text_ = std::move(text);
    return;
  }
  for (std::string define : launch.defines) {
    if (define.find('=') == npos) define += "=1";
    text_ += "#define " + define.replace(define.find('='), 1, " ") + '\n';
  }
  append(launch.file, text, launch, true);
  code_ = without_comments(text_);
  for_each_line(code_, [&](std::string_view line) {
    const std::string_view name = leading_identifier(directive(line, "define"));
    if (name.empty()) return;
    const std::string_view body = trimmed(line.substr(name.data() + name.size() - line.data()));
    const std::size_t begin = body.data() - code_.data();
    definitions_.push_back({std::string(name), begin, begin + body.size()});
  });
}

void Source::append(const fs::path& path, const std::string& text, const KernelLaunch& launch,
                    bool is_certain) {
  std::error_code unnamed;
  const fs::path identity = fs::canonical(path, unnamed);
  if (!closed_.insert(identity).second) return;
  if (text_.size() > most_bytes) throw LimitError(launch.file.string() + " includes more than 256 MB");
  const std::string code = without_comments(text);
  const bool is_guarded = has_include_guard(code);
  const bool asks_once = code.find("pragma once") != npos;
  if (asks_once) {
    const std::string guard =
        "WARPFIT_ONCE_" + std::to_string(once_.emplace(identity, once_.size()).first->second);
    text_ += "#ifndef " + guard + "\n#define " + guard + '\n';
  }
  int number = 0;
  int conditions = is_guarded ? -1 : 0;
  text_ += line_marker(1, path);
  for_each_line(code, [&](std::string_view line) {
    ++number;
    const std::string_view written = std::string_view(text).substr(line.data() - code.data(), line.size());
    const bool ends_condition = is_directive(line, "endif");
    conditions += static_cast<int>(is_directive(line, "if")) - static_cast<int>(ends_condition);
    const fs::path header = find_header(directive(line, "include"), path, launch.include_folders);
    if (!header.empty()) append(header, read_text_file(header), launch, is_certain && conditions <= 0);
    if (header.empty()) text_.append(directive(line, "pragma") == "once" ? "" : written) += '\n';
    // A marker within a branch that is not taken has no effect, though the header's lines still count.
    const bool ends_branch = (ends_condition || is_directive(line, "el")) && !trimmed(line).ends_with('\\');
    if (!header.empty() || ends_branch) text_ += line_marker(number + 1, path);
  });
  if (asks_once) text_ += "#endif\n";
  if (!is_certain || !(asks_once || is_guarded)) closed_.erase(identity);
}

std::string Source::with(const MacroValues& macros) const {
  std::string text = text_;
  MacroValues undefined = macros;
  for (auto definition = definitions_.rbegin(); definition != definitions_.rend(); ++definition) {
    const auto macro = macros.find(definition->name);
    if (macro == macros.end()) continue;
    text.replace(definition->begin, definition->end - definition->begin, ' ' + std::to_string(macro->second));
    undefined.erase(definition->name);
  }
  for (const auto& [name, value] : undefined)
    text.insert(0, "#define " + name + ' ' + std::to_string(value) + '\n');
  return text;
}

std::vector<std::vector<std::string>> Source::signatures(std::string_view kernel) const {
  std::vector<std::vector<std::string>> found;
  for (const Function& function : functions_marked(code_, "__global__")) {
    if (function.name != kernel) continue;
    const std::vector<std::string_view> parts = split_list(function.parameters);
    found.emplace_back(parts.begin(), parts.end());
  }
  return found;
}

std::multimap<std::string, std::int64_t> Source::numeric_macros(std::string_view kernel) const {
  std::set<std::string, std::less<>> used;
  add_identifiers(kernel, used);
  for (const Function& function : functions_marked(code_, "__global__")) {
    if (kernel.empty() || function.name == base_name(kernel)) add_identifiers(function.whole, used);
  }
  const auto body_of = [&](const Definition& definition) {
    return std::string_view(code_).substr(definition.begin, definition.end - definition.begin);
  };
  const std::vector<Function> helpers = functions_marked(code_, "__device__");
  for (std::size_t known = 0; known != used.size();) {
    known = used.size();
    for (const Function& helper : helpers) {
      if (used.contains(helper.name)) add_identifiers(helper.whole, used);
    }
    for (const Definition& definition : definitions_) {
      if (used.contains(definition.name)) add_identifiers(body_of(definition), used);
    }
  }
  std::multimap<std::string, std::int64_t> macros;
  for (const Definition& definition : definitions_) {
    std::string_view body = body_of(definition);
    if (body.starts_with('(') && body.ends_with(')')) body = body.substr(1, body.size() - 2);
    std::int64_t value = 0;
    const char* end = std::from_chars(body.data(), body.data() + body.size(), value).ptr;
    if (used.contains(definition.name) && value > 0 &&
        body.find_first_not_of("uU", end - body.data()) == npos) {
      macros.emplace(definition.name, value);
    }
  }
  return macros;
}

std::string_view base_name(std::string_view kernel) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  if (const std::size_t at = kernel.find(anonymous); at < kernel.find('<') && at == kernel.find('(')) {
    return base_name(kernel.substr(at + anonymous.size()));
  }
  // What ends in a bracket has its parameters, and what does not may have attributes before the name.
  kernel = trimmed(kernel.substr(0, kernel.find_first_of(kernel.ends_with(')') ? "<(" : "<")));
  return kernel.substr(std::find_if_not(kernel.rbegin(), kernel.rend(), in_identifier).base() -
                       kernel.begin());
}

std::string_view declared_name(std::string_view declaration) {
  declaration = declaration.substr(0, declaration.find_first_of("[="));
  declaration = declaration.substr(0, declaration.find_last_not_of(") \t\r\n") + 1);
  return base_name(declaration.substr(declaration.rfind('>') + 1));
}

}  // namespace warpfit::kernel
