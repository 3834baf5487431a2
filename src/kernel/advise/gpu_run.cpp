#include "kernel/advise/gpu_run.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "core/arithmetic.hpp"
#include "core/driver.hpp"
#include "kernel/advise/gpu_kernels.hpp"

namespace warpfit::kernel {
namespace {

using gpu::check;
using gpu::from_driver;

constexpr double sample_us = 60;  // Short launches are repeated to about this, which hides the events' cost.
constexpr int most_repeats = 12;
constexpr double long_us = 400;               // A launch this long is timed well enough by fewer rounds.
constexpr double queue_us = 3.5;              // What the host takes to queue one launch.
constexpr std::uint64_t gap_bytes = 1 << 20;  // Round each buffer, so that an overrun spoils no other.

struct Event {
  Event() { check(cudaEventCreate(&handle)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(handle); }

  cudaEvent_t handle = nullptr;
};

struct Loaded {
  std::shared_ptr<const Variant> variant;
  std::shared_ptr<CUmod_st> module;
  CUfunction function = nullptr;
  Bound bound;
  std::string parameters;
};

}  // namespace

class GpuRun::Device {
 public:
  Device(const Subject& subject, const Shape& current)
      : subject_(subject), first_buffer_(current.program().variables.size() + 1) {
    const std::vector<ptx::Contents> regions =
        subject.bind(current.variant->kernel, subject.problem()).regions;
    buffers_.assign(regions.begin() + first_buffer_, regions.end());
    std::uint64_t bytes = gap_bytes;
    for (const ptx::Contents& buffer : buffers_) {
      offsets_.push_back(bytes);
      bytes += round_up(buffer.bytes, 512) + gap_bytes;
    }
    memory_ = Buffer(bytes, Memory::device);
    gpu::queue_fill(base(), 0, bytes, nullptr);  // Also gives this thread the context that the driver needs.
  }

  void fill(const Shape& shape) {
    for (std::size_t b = 0; b < buffers_.size(); ++b) fill(base() + offsets_[b], buffers_[b]);
    fill_variables(load(shape));
  }

  void launch(const Shape& shape) {
    static const auto launch_kernel = from_driver<decltype(&cuLaunchKernel)>("cuLaunchKernel");
    Loaded& loaded = load(shape);
    std::vector<void*> arguments;
    for (const ptx::Variable& parameter : shape.program().parameters)
      arguments.push_back(&loaded.parameters[parameter.offset]);
    const auto& [grid, block, shared_bytes] = shape.launch;
    check(launch_kernel(loaded.function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                        shared_bytes, nullptr, arguments.data(), nullptr));
  }

  std::vector<double> time_us(std::span<const Shape> shapes) {
    for (const Shape& shape : shapes) load(shape);
    fill(shapes[0]);
    launch(shapes[0]);
    std::vector<double> least(shapes.size(), HUGE_VAL);
    const std::vector<Event> events(2 * shapes.size());
    for (int round = 0; round < 4; ++round) {
      std::vector<int> repeats(shapes.size());
      for (std::size_t s = 0; s < shapes.size(); ++s) {
        if (round > 0 && least[s] > long_us * (round == 1 ? 5 : 1)) continue;
        repeats[s] = std::min(1 + static_cast<int>(sample_us / least[s]), most_repeats);
        queue_pause(queue_us * (repeats[s] + 2));
        check(cudaEventRecord(events[2 * s].handle));
        for (int repeat = 0; repeat < repeats[s]; ++repeat) launch(shapes[s]);
        check(cudaEventRecord(events[2 * s + 1].handle));
      }
      gpu::wait(nullptr);
      for (std::size_t s = 0; s < shapes.size(); ++s) {
        if (repeats[s] == 0) continue;
        float ms = 0;
        check(cudaEventElapsedTime(&ms, events[2 * s].handle, events[2 * s + 1].handle));
        least[s] = std::min(least[s], 1e3 * ms / repeats[s]);
      }
    }
    return least;
  }

  std::vector<bool> agree(std::span<const Shape> shapes) {
    const Buffer reference(memory_.bytes(), Memory::device);
    const Buffer flags(shapes.size() * sizeof(int), Memory::device);
    std::byte* expected = reference.as<std::byte>().data;
    gpu::queue_fill(flags.as<int>().data, 0, flags.bytes(), nullptr);
    for (std::size_t s = 0; s < shapes.size(); ++s) {
      fill(shapes[s]);
      launch(shapes[s]);
      if (s == 0) gpu::queue_copy(expected, base(), memory_.bytes(), nullptr);
      for (std::size_t b = 0; s > 0 && b < buffers_.size(); ++b) {
        queue_comparison(expected + offsets_[b], base() + offsets_[b], buffers_[b].bytes,
                         buffers_[b].pattern.type, flags.as<int>().data + s);
      }
    }
    std::vector<int> differs(shapes.size());
    copy_bytes(differs.data(), flags.as<int>().data, flags.bytes());
    std::vector<bool> agrees(differs.begin(), differs.end());
    agrees.flip();
    return agrees;
  }

  [[nodiscard]] std::byte* address(std::size_t region) const {
    return base() + offsets_.at(region - first_buffer_);
  }

 private:
  [[nodiscard]] std::byte* base() const { return memory_.as<std::byte>().data; }

  static void fill(void* data, const ptx::Contents& contents) {
    queue_fill(data, contents.bytes, contents.pattern);
    if (contents.given) gpu::queue_copy(data, contents.given->data(), contents.given->size(), nullptr);
  }

  /// Only those that the user gave: the loader has set the others, and their addresses are not the
  /// interpreter's.
  static void fill_variables(const Loaded& loaded) {
    static const auto find_global = from_driver<decltype(&cuModuleGetGlobal)>("cuModuleGetGlobal");
    for (std::size_t region = 1; const ptx::Variable& variable : loaded.variant->kernel.program.variables) {
      const ptx::Contents& contents = loaded.bound.regions[region++];
      CUdeviceptr address = 0;
      if (contents.given && *contents.given == variable.initial) continue;
      if (find_global(&address, nullptr, loaded.module.get(), variable.name.c_str()) != CUDA_SUCCESS)
        continue;
      std::string bytes(contents.bytes, 0);
      contents.read(0, bytes.size(), reinterpret_cast<std::byte*>(bytes.data()));
      copy_bytes(std::bit_cast<void*>(address), bytes.data(), bytes.size());
    }
  }

  Loaded& load(const Shape& shape) {
    static const auto load_module = from_driver<decltype(&cuModuleLoadData)>("cuModuleLoadData");
    static const auto unload_module = from_driver<decltype(&cuModuleUnload)>("cuModuleUnload");
    static const auto find_function = from_driver<decltype(&cuModuleGetFunction)>("cuModuleGetFunction");
    static const auto set_attribute = from_driver<decltype(&cuFuncSetAttribute)>("cuFuncSetAttribute");
    if (const auto known = loaded_.find(shape.variant.get()); known != loaded_.end()) return known->second;
    CUmodule module = nullptr;
    check(load_module(&module, shape.variant->binary.cubin.data()));
    Loaded loaded{.variant = shape.variant,
                  .module = {module, unload_module},
                  .bound = subject_.bind(shape.variant->kernel, subject_.problem())};
    const ptx::Program& program = shape.program();
    check(find_function(&loaded.function, module, program.name.c_str()));
    check(set_attribute(
        loaded.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        gpu::attributes().shared_bytes_per_block - static_cast<int>(round_up(program.shared_bytes, 1024))));
    loaded.parameters = *loaded.bound.regions[0].given;
    for (std::size_t b = 0; b < buffers_.size(); ++b) {
      const std::byte* buffer = base() + offsets_[b];
      std::memcpy(&loaded.parameters[loaded.bound.pointers[b]], static_cast<const void*>(&buffer),
                  sizeof buffer);
    }
    fill_variables(loaded);
    return loaded_[shape.variant.get()] = std::move(loaded);
  }

  const Subject& subject_;
  std::size_t first_buffer_;
  std::vector<ptx::Contents> buffers_;
  std::vector<std::uint64_t> offsets_;
  Buffer memory_;
  std::map<const Variant*, Loaded> loaded_;
};

GpuRun::GpuRun(const Subject& subject, const Shape& current)
    : device_(std::make_unique<Device>(subject, current)) {}

GpuRun::~GpuRun() = default;

std::vector<double> GpuRun::time_us(std::span<const Shape> shapes) { return device_->time_us(shapes); }

void GpuRun::run(const Shape& shape) {
  device_->fill(shape);
  device_->launch(shape);
  gpu::wait(nullptr);
}

std::vector<bool> GpuRun::agree(std::span<const Shape> shapes) { return device_->agree(shapes); }

void GpuRun::read(std::size_t region, std::uint64_t offset, std::size_t count, void* to) const {
  copy_bytes(to, device_->address(region) + offset, count);
}

}  // namespace warpfit::kernel
