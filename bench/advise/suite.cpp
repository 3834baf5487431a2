#include "advise/suite.hpp"

#include <algorithm>
#include <sstream>

#include "kernel/subject.hpp"

namespace warpfit::bench {
namespace {

std::string substitute(std::string line, const std::string& setting) {
  for (const std::string_view pair : kernel::split_list(setting)) {
    const std::string name = '$' + std::string(pair.substr(0, pair.find('=')));
    for (std::size_t at = 0; (at = line.find(name, at)) != std::string::npos;)
      line.replace(at, name.size(), pair.substr(name.size()));
  }
  return line;
}

KernelLaunch read_launch(const std::string& line, const std::filesystem::path& folder) {
  std::istringstream words(line);
  KernelLaunch launch;
  std::string file;
  std::string block;
  std::string size;
  words >> file >> launch.kernel >> block >> size;
  launch.file = folder / file;
  launch.block = kernel::read_extents(block);
  launch.size = kernel::read_extents(size);
  for (std::string word; words >> word;) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("-D")) {
      launch.defines.push_back(word.substr(2));
    } else if (word.starts_with("-I")) {
      launch.include_folders.push_back(folder / word.substr(2));
    } else if (word.starts_with("--")) {
      (word.starts_with("--grid") ? launch.grid : launch.shared) = value;
    } else {
      launch.arguments.push_back({word.substr(0, word.find('=')), value});
    }
  }
  return launch;
}

}  // namespace

std::vector<KernelCase> read_suite(const std::filesystem::path& path) {
  std::vector<KernelCase> cases;
  std::istringstream lines(kernel::read_text_file(path));
  for (std::string line; std::getline(lines, line);) {
    if (kernel::trimmed(line).empty() || line.starts_with('#')) continue;
    const std::size_t at = line.rfind('@');
    if (at == std::string::npos) throw InputError(path.string() + ": no @ is in the line " + line);
    std::istringstream settings(line.substr(at + 1));
    int number = 0;
    for (std::string setting; settings >> setting;) {
      KernelLaunch launch = read_launch(substitute(line.substr(0, at), setting), path.parent_path());
      std::string name = launch.file.stem().string() + ':' + launch.kernel + ':' + setting;
      std::ranges::replace(name, ',', ';');
      cases.push_back({name, number++, std::move(launch)});
    }
  }
  return cases;
}

}  // namespace warpfit::bench
