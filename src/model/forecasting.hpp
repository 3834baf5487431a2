// What the forecasts of all operations share. Each operation has its own, beside its planner.
#pragma once

#include "model/profile.hpp"
#include "warpfit/forecast.hpp"

namespace warpfit {

/// Throws an InputError if it is of a CPU.
const Profile& gpu_of(const DeviceProfile& card);

double available_bytes(const Profile& card);

/// What a GPU holds of a graph while it makes lists of its edges: the caller's arrays, and those that it
/// sorts.
double listing_bytes(const GraphView& graph);

/// Of the caller's arrays, which a GPU copies.
double input_bytes(const MatrixView& matrix);
double input_bytes(const GraphView& graph);

/// Gives the explanation the chosen candidate's bytes.
Forecast forecast_of(const Profile& card, Explanation explanation, double peak_bytes);

}  // namespace warpfit
