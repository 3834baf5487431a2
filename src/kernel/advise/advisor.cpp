#include "kernel/advise/advisor.hpp"

#include <algorithm>
#include <numeric>

#include "core/gpu.hpp"
#include "kernel/advise/check.hpp"
#include "kernel/advise/gpu_run.hpp"
#include "kernel/advise/reasons.hpp"

namespace warpfit::kernel {
namespace {

constexpr double least_gain = 0.005;  // A change for less is not worth the user's while.

class Advisor {
 public:
  Advisor(const Subject& subject, const Profile& profile)
      : subject_(subject),
        profile_(profile),
        survey_(survey(subject, candidate_shapes(subject, profile.shared_bytes_per_block), profile)),
        estimates_(survey_.estimates),
        verdicts_(estimates_.size()) {
    rank(estimates_, profile);
    for (const Estimate& each : estimates_) {
      const ptx::Launch& launch = each.shape.launch;
      shapes_.push_back({launch.block, launch.grid, launch.shared_bytes, each.shape.variant->macros,
                         each.prediction, 0, each.features});
    }
    // Blocks that leave multiprocessors idle come after all that do not.
    order_.resize(estimates_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t s) {
      return std::pair(-busy(s), estimates_[s].loss - (s == 0 ? least_gain : 0));
    });
  }

  Advice advise(int trials, const RunTrials& run_trials) {
    const std::vector<std::size_t> sound = best_sound_shapes(std::max(trials, 1));
    const std::size_t chosen = trials > 0 ? fastest_measured(sound, run_trials) : sound[0];
    for (std::size_t s = 0; s < shapes_.size(); ++s) {
      if (busy(s) < busy(chosen) && shapes_[s].objection.empty())
        shapes_[s].objection = "it leaves multiprocessors idle";
    }
    Advice advice{shapes_[chosen], estimates_[chosen].shape.variant->kernel.name, profile_.device,
                  launch_line(estimates_[chosen].shape), shapes_[0]};
    for (const std::size_t s : order_) advice.shapes.push_back(shapes_[s]);
    if (chosen != 0) advice.reasons = gains(estimates_[0], estimates_[chosen], profile_);
    advice.remaining = faults_of(estimates_[chosen]);
    advice.check = chosen == 0 ? why_kept() : verdicts_[chosen].text;
    advice.notes = survey_.notes;
    return advice;
  }

 private:
  [[nodiscard]] std::int64_t busy(std::size_t s) const {
    return std::min<std::int64_t>(estimates_[s].shape.blocks(), profile_.multiprocessors);
  }

  /// Up to `count`, and at least the shape in use.
  std::vector<std::size_t> best_sound_shapes(std::size_t count) {
    Checker checker(subject_, estimates_[0].shape);
    std::vector<std::size_t> sound;
    for (const std::size_t s : order_) {
      if (s != 0) verdicts_[s] = checker.check(estimates_[s].shape);
      if (s == 0 || verdicts_[s].passes()) {
        sound.push_back(s);
      } else {
        shapes_[s].objection =
            (verdicts_[s].kind == Verdict::Kind::unknown ? "it cannot be checked: " : "") + verdicts_[s].text;
      }
      if (sound.size() == count || verdicts_[s].is_final) break;
    }
    if (sound.empty()) sound.push_back(0);
    return sound;
  }

  std::size_t fastest_measured(std::vector<std::size_t> tried, const RunTrials& run_trials) {
    std::erase(tried, 0);
    tried.insert(tried.begin(), 0);
    std::vector<Shape> shapes(tried.size());
    std::ranges::transform(tried, shapes.begin(), [&](std::size_t s) { return estimates_[s].shape; });
    const auto [agrees, times_us] = run_trials(shapes);
    std::size_t fastest = 0;
    for (std::size_t t = 0; t < tried.size(); ++t) {
      shapes_[tried[t]].measured_us = times_us[t];
      if (!agrees[t]) shapes_[tried[t]].objection = "its outputs differ on the GPU";
      if (agrees[t] && times_us[t] < times_us[fastest] * (fastest == 0 ? 1 - least_gain : 1)) fastest = t;
    }
    verdicts_[tried[fastest]].text += "; on the GPU, whole outputs match";
    return tried[fastest];
  }

  [[nodiscard]] std::string why_kept() const {
    if (shapes_.size() == 1) return "the shape in use is kept: no other is possible";
    for (const std::size_t s : order_) {
      if (s == 0) break;
      if (!shapes_[s].objection.empty())
        return "the shape in use is kept: with " + to_text(shapes_[s].block) + ", " + shapes_[s].objection;
    }
    return "the shape in use is kept: no other is faster";
  }

  static std::string launch_line(const Shape& shape) {
    const auto dim3 = [](const Dim3& extents) {
      return extents[1] * extents[2] == 1 ? to_text(extents) : "dim3(" + to_text(extents, ", ") + ')';
    };
    const Kernel& kernel = shape.variant->kernel;
    std::string line = kernel.name + "<<<" + dim3(shape.launch.grid) + ", " + dim3(shape.launch.block);
    if (shape.launch.shared_bytes > 0) line += ", " + std::to_string(shape.launch.shared_bytes);
    line += ">>>(";
    for (std::size_t p = 0; p < kernel.parameters.size(); ++p) {
      line += (p > 0 ? ", " : "") +
              (kernel.parameters[p].name.empty() ? 'p' + std::to_string(p) : kernel.parameters[p].name);
    }
    return line + ");";
  }

  const Subject& subject_;
  const Profile& profile_;
  Survey survey_;
  std::vector<Estimate>& estimates_;
  std::vector<Verdict> verdicts_;
  std::vector<LaunchShape> shapes_;
  std::vector<std::size_t> order_;
};

}  // namespace

Advice advise(const Subject& subject, const Profile& profile, int trials, const RunTrials& run_trials) {
  return Advisor(subject, profile).advise(trials, run_trials);
}

void launch_once(const Subject& subject, const std::vector<Dim3>& blocks) {
  for (const Dim3& block : blocks) {
    const Shape shape = shape_of(subject, block);
    GpuRun(subject, shape).run(shape);
  }
}

// Code for the first card of a generation runs on all of it.
Toolchain gpu_toolchain() { return {.architecture = 10 * gpu::attributes().major}; }

}  // namespace warpfit::kernel

warpfit::Advice warpfit::advise(const KernelLaunch& launch, const AdviseOptions& options) {
  if (options.trials > 0 && options.backend == Backend::cpu)
    throw InputError("trial runs need a GPU, not the CPU");
  if (resolve(options.trials > 0 ? Backend::cuda : options.backend) == Backend::cpu) {
    return kernel::advise(kernel::Subject(launch), known_gpu_profile());
  }
  const kernel::Subject subject(launch, kernel::gpu_toolchain());
  return kernel::advise(subject, gpu_profile(), options.trials, [&](std::span<const kernel::Shape> shapes) {
    kernel::GpuRun gpu(subject, shapes[0]);
    return kernel::Trials{gpu.agree(shapes), gpu.time_us(shapes)};
  });
}
