#include "summary.hpp"

#include <fmt/format.h>

#include <iostream>

#include "core/host_memory.hpp"
#include "files.hpp"
#include "io/text.hpp"
#include "output.hpp"

namespace warpfit::cli {
namespace {

Json to_json(const Prediction& prediction) {
  return {{"predicted_low_us", prediction.low_us},
          {"predicted_high_us", prediction.high_us},
          {"limit", prediction.limit}};
}

Json to_json(const Explanation& explanation) {
  Json json{{"profile", explanation.profile}, {"reason", explanation.reason}, {"features", Json::object()}};
  for (const Feature& feature : explanation.features) json["features"][feature.name] = feature.value;
  for (const PricedCandidate& candidate : explanation.candidates) {
    Json priced{{"name", candidate.name}, {"setup_us", candidate.setup_us}};
    priced.update(to_json(candidate.prediction));
    json["candidates"].push_back(priced);
  }
  return json;
}

}  // namespace

std::string format_time(double us) {
  if (us < 999.5) return fmt::format("{:.3g} us", us);
  return us < 999.5e3 ? fmt::format("{:.3g} ms", us / 1e3) : fmt::format("{:.2f} s", us / 1e6);
}

std::string indented(const std::string& lines) {
  std::string text;
  for (const char c : lines) text += c == '\n' ? "\n        " : std::string(1, c);
  return text.substr(0, text.find_last_not_of(" \n") + 1);
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

bool wants_summary(const CommonOptions& options) {
  return !is_standard_output(options.output) || options.explain || options.json;
}

void Summary::add(const std::string& key, std::string_view text, Json json) {
  if (!text.empty()) text_ += fmt::format("{:8}{}\n", key, text);
  json_[key] = std::move(json);
}

void Summary::add_input(const std::string& key, const std::string& path, const std::string& format,
                        std::string_view size, const Json& facts, ReadClock clock) {
  const double read_us = clock.stopwatch.lap_us();
  const double read_cpu_us = process_cpu_us() - clock.cpu_start_us;
  Json json{{"file", path}, {"format", format}};
  json.update(facts);
  json["read_us"] = read_us;
  json["read_cpu_us"] = read_cpu_us;
  add(key, fmt::format("{}: {} ({}), read in {}", input_name(path), size, format, format_time(read_us)),
      json);
}

void Summary::add_plan(const Explanation& explanation, Backend backend, double planning_us,
                       double measured_us) {
  std::string device = explanation.device;
  Json device_json{{"backend", backend == Backend::cuda ? "cuda" : "cpu"}, {"name", device}};
  if (options_.backend == Backend::automatic && backend == Backend::cpu) {
    device += " (no GPU: " + why_no_gpu() + ")";
    device_json["why_no_gpu"] = why_no_gpu();
  }
  add("device", device, device_json);

  const PricedCandidate& chosen = explanation.chosen();
  add("plan",
      fmt::format("{}; {}, made in {}", chosen.name, format_bytes(static_cast<double>(explanation.bytes)),
                  format_time(planning_us)),
      {{"name", chosen.name},
       {"layout", explanation.layout},
       {"bytes", explanation.bytes},
       {"planning_us", planning_us}});

  Json time = to_json(chosen.prediction);
  time["measured_us"] = measured_us;
  add("time",
      fmt::format("predicted {} to {}, measured {}", format_time(chosen.prediction.low_us),
                  format_time(chosen.prediction.high_us), format_time(measured_us)),
      time);

  if (!options_.explain) return;
  explanation_ = io::join('\n', explanation);
  json_["explanation"] = to_json(explanation);
}

void Summary::print() const {
  // The name of a file need not be UTF-8.
  const std::string text =
      options_.json ? json_.dump(2, ' ', false, Json::error_handler_t::replace) + '\n' : text_ + explanation_;
  if (is_standard_output(options_.output)) {
    std::cerr << text;
  } else {
    write_output("-", [&](const io::Sink& sink) { sink(text); });
  }
}

}  // namespace warpfit::cli
