// Which device `automatic` takes. A plan for many runs gets the GPU. A job of a stated number of runs, whose
// input is in host memory, gets it only if that repays the copies, and CUDA's start where it has not started.
// Choosing the CPU does not start CUDA.
//
// Each `place` returns `cpu` or `cuda`, and throws if a GPU is asked for and there is none.
#pragma once

#include <functional>

#include "warpfit/device.hpp"
#include "warpfit/graph.hpp"
#include "warpfit/matrix.hpp"

namespace warpfit {

struct ApspOptions;
struct BfsOptions;
struct CgOptions;
struct PageRankOptions;
struct SpmvOptions;

/// Whether a job that takes the CPU so long could end sooner on a GPU, where it would take `gpu_us` beyond
/// what any job does.
bool gpu_could_win(double cpu_us, double gpu_us = 0);

Backend place(const MatrixView& matrix, const SpmvOptions& options);
Backend place(const MatrixView& matrix, const CgOptions& options);
Backend place(const GraphView& graph, const PageRankOptions& options);
Backend place(const GraphView& graph, const BfsOptions& options);

/// Sizes tell only the time of plain searches, which other methods may beat a hundredfold. So before CUDA is
/// started for their sake, `plan_on_cpu` is called, and returns the predicted time of one run.
Backend place(const GraphView& graph, const ApspOptions& options, const std::function<double()>& plan_on_cpu);

}  // namespace warpfit
