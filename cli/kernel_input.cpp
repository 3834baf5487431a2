#include "kernel_input.hpp"

#include "bytes.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"
#include "kernel/subject.hpp"

namespace warpfit::cli {
namespace {

KernelArgument load_array(const std::string& name, const std::string& path) {
  const Bytes file = read_file(path);
  const io::RawArray array = io::with_name(path, [&] { return io::read_npy_raw(file.view); });
  const char kind = array.dtype[0];
  const int bits = (kind == 'c' ? 4 : 8) * std::stoi(std::string(array.dtype.substr(1, 3)));
  return {name,
          io::join(kind == 'c'   ? 'f'
                   : kind == 'b' ? 'u'
                                 : kind,
                   bits),
          std::make_shared<const std::string>(array.data)};
}

}  // namespace

void add_kernel_options(Grammar& grammar, KernelInput& input) {
  KernelLaunch& launch = input.launch;
  grammar.file("file", input.file, "CUDA source, which may have host code, or PTX").required();
  const auto add_extents = [&](const std::string& name, Dim3& extents, const std::string& help) {
    const auto take = [&extents](const std::string& text) { extents = kernel::read_extents(text); };
    grammar.parsed(name, take, help).form("X[,Y[,Z]]").required();
  };
  add_extents("--size", launch.size, "The problem's size, in threads");
  add_extents("--block", launch.block, "The block in use today");
  grammar.text("--kernel", launch.kernel, "Its name, with any template arguments").form("NAME");
  grammar
      .text("--grid", launch.grid, "Such as 'ceil(n / block.x), 4'; size / block, rounded up, unless given")
      .form("EXPR");
  grammar.text("--shared", launch.shared, "Bytes of dynamic shared memory, such as '4 * threads'")
      .form("EXPR");
  grammar.list("--arg", input.arguments, "n=4096, 'a=f32[n]' (random), 'k=i32[n]:0..9' or b=@b.npy")
      .form("NAME=VALUE")
      .check([](const std::string& text) { return text.find('=') + 1 > 1 ? "" : "write NAME=VALUE"; });
  grammar.list("--macro", launch.macros, "A macro that follows the block, such as TILE=block.x")
      .form("NAME=EXPR");
  grammar.list("-D,--define", launch.defines, "Define a macro").form("NAME[=VALUE]");
  grammar.list("-I,--include", input.include_folders, "Look for headers there").form("FOLDER");
}

std::vector<std::string> files_read(const KernelInput& input) {
  std::vector<std::string> files{input.file};
  for (const std::string& argument : input.arguments) {
    const std::string value = argument.substr(argument.find('=') + 1);
    if (value.starts_with('@')) files.push_back(value.substr(1));
  }
  return files;
}

KernelLaunch read_launch(const KernelInput& input) {
  KernelLaunch launch = input.launch;
  launch.file = input.file;
  launch.include_folders.assign(input.include_folders.begin(), input.include_folders.end());
  for (const std::string& argument : input.arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(name.size() + 1);
    launch.arguments.push_back(value.starts_with('@') ? load_array(name, value.substr(1))
                                                      : KernelArgument{name, value});
  }
  return launch;
}

}  // namespace warpfit::cli
