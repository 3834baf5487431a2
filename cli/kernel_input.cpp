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

std::string read_extents(const std::string& text, Dim3& extents) {
  try {
    extents = kernel::read_extents(text);
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

KernelLaunch read_launch(const KernelInput& input) {
  KernelLaunch launch = input.launch;
  for (const std::string& argument : input.arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(name.size() + 1);
    launch.arguments.push_back(value.starts_with('@') ? load_array(name, value.substr(1))
                                                      : KernelArgument{name, value});
  }
  return launch;
}

}  // namespace warpfit::cli
