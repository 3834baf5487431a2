#include "summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "core/host_memory.hpp"
#include "core/started.hpp"
#include "files.hpp"
#include "io/text.hpp"
#include "output.hpp"
#include "plan_report.hpp"

namespace warpfit::cli {
namespace {

Json to_json(const Prediction& prediction) {
  return {{"predicted_low_us", prediction.low_us},
          {"predicted_high_us", prediction.high_us},
          {"limit", prediction.limit}};
}

Json to_json(const Work& work) {
  constexpr std::array barriers{"launch", "grid", "cluster", "block"};
  Json light_blocks = Json::array();
  for (const auto& [blocks, active_warps] : work.light_blocks) {
    if (blocks > 0) light_blocks.push_back({{"blocks", blocks}, {"active_warps", active_warps}});
  }
  return {{"rounds", work.rounds},
          {"fewest_rounds", work.fewest_rounds},
          {"most_rounds", work.most_rounds},
          {"barrier", barriers.at(static_cast<std::size_t>(work.barrier))},
          {"open_ended", work.open_ended},
          {"blocks", work.blocks},
          {"light_blocks", light_blocks},
          {"warps_per_block", work.warps_per_block},
          {"registers", work.registers},
          {"shared_bytes", work.shared_bytes},
          {"bytes", work.bytes},
          {"gathers", work.gathers},
          {"gathered_bytes", work.gathered_bytes},
          {"instructions", work.instructions},
          {"chain", work.chain},
          {"longest_chain", work.longest_chain},
          {"other_us", work.other_us}};
}

Json to_json(const Explanation& explanation) {
  Json json{{"profile", explanation.profile}, {"reason", explanation.reason}, {"features", Json::object()}};
  for (const Feature& feature : explanation.features) json["features"][feature.name] = feature.value;
  for (const PricedCandidate& candidate : explanation.candidates) {
    Json priced{{"name", candidate.name}, {"setup_us", candidate.setup_us}};
    priced.update(to_json(candidate.prediction));
    priced.update({{"mappings_us", candidate.prediction.mappings_us},
                   {"correction", candidate.prediction.correction},
                   {"measured_us", candidate.measured_us > 0 ? Json(candidate.measured_us) : Json()},
                   {"bytes", candidate.bytes},
                   {"work", to_json(candidate.work)}});
    json["candidates"].push_back(priced);
  }
  return json;
}

bool prints_summary(const CommonOptions& options) {
  return !is_standard_output(options.output) || options.explain || options.json;
}

}  // namespace

std::string indented(const std::string& lines) {
  std::string text;
  for (const char c : lines) text += c == '\n' ? "\n        " : std::string(1, c);
  return text.substr(0, text.find_last_not_of(" \n") + 1);
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

bool wants_summary(const CommonOptions& options) {
  return prints_summary(options) || !options.report.empty();
}

void Summary::add(const std::string& key, std::string_view text, Json json) {
  if (!text.empty()) facts_.push_back({key, std::string(text)});
  json_[key] = std::move(json);
}

void Summary::add_input(const std::string& key, const std::string& path, const std::string& format,
                        std::string_view size, const Json& facts, ReadClock clock) {
  const double read_us = clock.stopwatch.lap_us();
  const double read_cpu_us = process_cpu_us() - clock.cpu_start_us;
  if (has_report()) title_ += ' ' + std::filesystem::path(input_name(path)).filename().string();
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
    const std::string why =
        gpu::was_sought() && !has_gpu() ? why_no_gpu() : "the job is too small to repay one";
    device += " (no GPU: " + why + ")";
    device_json["why_no_gpu"] = why;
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

  add_explanation(explanation, measured_us);
  const std::string warning = DeviceProfile::in_use(backend).warning();
  if (!warning.empty()) std::cerr << "warpfit: " << warning << '\n';
}

void Summary::add_forecast(const Forecast& forecast) {
  const Explanation& explanation = forecast.explanation;
  const PricedCandidate& chosen = explanation.chosen();
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only --card makes a forecast.
  const DeviceProfile& card = *options_.card;
  add("card", fmt::format("{} ({})", card.device(), card.source()),
      {{"name", card.device()}, {"profile", card.source()}});
  const std::string where = explanation.device == card.device() ? "" : ", on its host";
  add("plan",
      fmt::format("{}{}; about {}; {}", chosen.name, where, format_bytes(chosen.bytes), explanation.layout),
      {{"name", chosen.name}, {"layout", explanation.layout}, {"bytes", explanation.bytes}});
  Json time = to_json(chosen.prediction);
  time["setup_us"] = chosen.setup_us;
  add("time",
      fmt::format("predicted {} to {} for {}, limited by {}", format_time(chosen.prediction.low_us),
                  format_time(chosen.prediction.high_us), one_run_.substr(0, one_run_.find(',')),
                  chosen.prediction.limit),
      time);
  add("memory",
      fmt::format("{}: about {} at the peak, of {}", forecast.fits() ? "fits" : "does not fit",
                  format_bytes(forecast.peak_bytes), format_bytes(forecast.available_bytes)),
      {{"fits", forecast.fits()},
       {"peak_bytes", forecast.peak_bytes},
       {"available_bytes", forecast.available_bytes}});
  add_explanation(explanation, 0);
}

void Summary::add_explanation(const Explanation& explanation, double measured_us) {
  if (has_report()) plan_html_ = html_plan(explanation, measured_us, one_run_);
  if (!options_.explain) return;
  explanation_ = io::join('\n', explanation);
  json_["explanation"] = to_json(explanation);
}

void Summary::write_report() const {
  if (!has_report()) return;
  const std::string body =
      html_facts(facts_) + html_section("In pictures", html_figures(figures_html_)) + plan_html_;
  write_output(options_.report, [&](const io::Sink& sink) { sink(html_page(title_, body)); });
}

void Summary::print() const {
  write_report();
  if (!prints_summary(options_)) return;
  std::string lines;
  for (const auto& [key, text] : facts_) lines += fmt::format("{:8}{}\n", key, text);
  // A name from a file must not steer the terminal.
  std::ranges::replace_if(lines, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  // The name of a file need not be UTF-8.
  const std::string text =
      options_.json ? json_.dump(2, ' ', false, Json::error_handler_t::replace) + '\n' : lines + explanation_;
  if (is_standard_output(options_.output)) {
    std::cerr << text;
  } else {
    write_output("-", [&](const io::Sink& sink) { sink(text); });
  }
}

}  // namespace warpfit::cli
