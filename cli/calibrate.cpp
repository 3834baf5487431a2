// warpfit calibrate: measures a device, and stores its profile.
#include <fmt/format.h>

#include <iostream>

#include "output.hpp"
#include "subcommands.hpp"
#include "summary.hpp"
#include "warpfit/calibration.hpp"

namespace warpfit::cli {
namespace {

struct CalibrateCommand : CommonOptions {
  bool show = false;
};

void add_profile(const DeviceProfile& profile, Summary& summary) {
  summary.add("device", profile.device(),
              {{"backend", profile.backend() == Backend::cuda ? "cuda" : "cpu"}, {"name", profile.device()}});
  summary.add("profile", profile.source(), profile.source());
  std::string text;
  Json json;
  for (const auto& [name, value] : profile.figures()) {
    text +=
        value < 1e3 ? fmt::format("{:30}{:.3g}\n", name, value) : fmt::format("{:30}{:.0f}\n", name, value);
    json[name] = value;
  }
  summary.add("figures", indented(text), json);
  if (!profile.warning().empty()) std::cerr << "warpfit: " << profile.warning() << '\n';
  if (!profile.unsteady().empty()) {
    std::cerr << "warpfit: the samples of " << profile.unsteady()
              << " varied by over a half, so intervals are wider; calibrate again when the device is idle\n";
  }
}

void run(const CalibrateCommand& command) {
  check_files(command, {});
  Summary summary(command);
  Stopwatch stopwatch;
  std::string file = command.output;
  if (command.show) {
    add_profile(DeviceProfile::in_use(command.backend), summary);
    return summary.print();
  }
  if (file.empty()) {
    const Calibration stored = calibrate(command.backend);
    file = stored.path;
    add_profile(stored.profile, summary);
  } else {
    const DeviceProfile profile = DeviceProfile::measure(command.backend);
    write_output(file, [&](const io::Sink& sink) { sink(profile.text()); });
    add_profile(profile, summary);
  }
  const double us = stopwatch.lap_us();
  summary.add("file", command.output, file);
  summary.add("time", "measured in " + format_time(us), {{"measuring_us", us}});
  summary.print();
}

}  // namespace

void add_calibrate(Grammar& parent) {
  auto [grammar, command] =
      parent.subcommand("calibrate", "Measure this GPU or CPU, so that plans predict it better", run);
  add_device_option(grammar, command, "What to measure; auto takes a GPU if there is one");
  const Option show =
      grammar.flag("--show", command.show, "Measure nothing, and print the profile that plans use");
  grammar.flag("--json", command.json, "Print the summary as one JSON object");
  grammar
      .file("-o,--output", command.output,
            "Write the profile here, as for --card elsewhere, and do not store it")
      .excludes({show});
}

}  // namespace warpfit::cli
