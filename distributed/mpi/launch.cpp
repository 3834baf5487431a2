#include "mpi/launch.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "io/numbers.hpp"
#include "io/text.hpp"

namespace warpfit::distributed {
namespace {

namespace fs = std::filesystem;

constexpr const char* way_out = "; to run each on its own, with files of its own, set WARPFIT_MPI=off";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int count_in(const char* name) { return static_cast<int>(io::to_real(variable(name)).value_or(0)); }

/// By Open MPI, by MPICH and its kin, or by Slurm, whose single tasks are mostly not meant as ranks. Else 0.
int launched_processes() {
  if (variable("WARPFIT_MPI") == "off") return 0;
  const int by_mpi = std::max(count_in("OMPI_COMM_WORLD_SIZE"), count_in("PMI_SIZE"));
  const int by_slurm = count_in("SLURM_STEP_NUM_TASKS");
  return by_mpi > 0 || by_slurm < 2 ? by_mpi : by_slurm;
}

/// Beside the command, or where it is installed. Empty if there is none.
fs::path module_path() {
  std::error_code unknown;
  const fs::path folder = fs::read_symlink("/proc/self/exe", unknown).parent_path();
  for (const char* place : {".", WARPFIT_MODULE_FOLDER}) {
    if (fs::path path = folder / place / "libwarpfit_mpi.so"; fs::exists(path, unknown)) return path;
  }
  return {};
}

const Engine& start_engine(const fs::path& path) {
  // Open MPI's own plug-ins look for its symbols in the global scope.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* start = module == nullptr ? nullptr : dlsym(module, "warpfit_start_mpi");
  if (start == nullptr)
    throw Error(io::join("started as a rank, but MPI cannot be loaded: ", dlerror(), way_out));
  const Engine* engine = reinterpret_cast<decltype(&warpfit_start_mpi)>(start)();
  if (engine == nullptr) throw Error("this MPI library does not offer MPI_THREAD_SERIALIZED");
  return *engine;
}

std::size_t hash_of_arguments(int argc, char** argv) {
  std::string words;
  for (int i = 1; i < argc; ++i) words += std::string(argv[i]) + '\0';
  return std::hash<std::string>()(words);
}

}  // namespace

std::unique_ptr<Ranks> join(int argc, char** argv) {
  const int launched = launched_processes();
  if (launched == 0) return nullptr;
  const fs::path path = module_path();
  if (path.empty() && launched == 1) return nullptr;
  if (path.empty())
    throw Error(io::join("started as one of ", launched, " ranks, but built without MPI", way_out));

  auto ranks = std::make_unique<Ranks>(start_engine(path));
  if (ranks->size() != launched) {
    throw Error(io::join("started as one of ", launched, " ranks, but MPI counts ", ranks->size(),
                         ": use the launcher of the MPI that warpfit was built with", way_out));
  }
  const std::vector<std::size_t> hashes = ranks->exchange(hash_of_arguments(argc, argv));
  if (ranks->is_first() && std::ranges::count(hashes, hashes.front()) != ranks->size())
    throw Error(io::join("the ranks were given different arguments", way_out));
  return ranks;
}

}  // namespace warpfit::distributed
