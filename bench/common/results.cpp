#include "common/results.hpp"

#include <fmt/format.h>

#include <iostream>
#include <utility>

#include "common/timing.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {

Results::Results(const std::string& path, bool append, Json common,
                 std::function<std::string(const Json&)> summary)
    : path_(path),
      file_(path, append ? std::ios::app : std::ios::trunc),
      common_(std::move(common)),
      summary_(std::move(summary)) {
  if (!file_) throw InputError("cannot write " + path_);
}

void Results::add(const Input& input, const std::string& dtype, const std::function<void(Json&)>& measure) {
  Json record = common_;
  record.update({{"set", input.set},
                 {"name", input.name},
                 {"dtype", dtype},
                 {"held_out", input.held_out},
                 {"random_values", input.random_values}});
  std::string findings;
  try {
    const double us = elapsed_us([&] { measure(record); });
    record["seconds"] = us / 1e6;
    findings = summary_(record);
  } catch (const std::exception& failure) {
    record["error"] = failure.what();
  }
  file_ << record.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
  if (!file_) throw InputError("cannot write " + path_);

  const std::vector<std::string> errors = errors_in(record);
  all_right_ &= errors.empty();
  if (!errors.empty()) findings += fmt::format(" | {} FAILED, first {}", errors.size(), errors.front());
  std::cout << fmt::format("{:7} {:20} {}{}\n", input.set, input.name, dtype, findings) << std::flush;
}

Json describe(const Csr& matrix, ElementType type) {
  return {{"rows", matrix.rows},
          {"columns", matrix.columns},
          {"entries", matrix.entries()},
          {"csr_bytes", matrix.bytes(type)},
          {"vector_bytes", (std::int64_t{matrix.rows} + matrix.columns) * size_of(type)}};
}

Json describe(const Explanation& explanation) {
  const PricedCandidate& chosen = explanation.chosen();
  return {{"name", chosen.name},
          {"prediction",
           {{"low_us", chosen.prediction.low_us},
            {"high_us", chosen.prediction.high_us},
            {"limit", chosen.prediction.limit},
            {"setup_us", chosen.setup_us}}},
          {"layout", explanation.layout},
          {"bytes", explanation.bytes}};
}

std::vector<std::string> errors_in(const Json& record, const std::string& path) {
  std::vector<std::string> errors;
  if (!record.is_structured()) return errors;
  for (const auto& item : record.items()) {
    if (item.key() == "error" && item.value().is_string()) {
      errors.push_back(path + item.value().get<std::string>());
    }
    for (std::string& error : errors_in(item.value(), path + item.key() + ": ")) {
      errors.push_back(std::move(error));
    }
  }
  return errors;
}

}  // namespace warpfit::bench
