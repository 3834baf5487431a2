// Long calls: they let go of the GIL, show their progress, and stop on Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include "core/interruption.hpp"

namespace warpfit::python {

/// The package's line of progress. It is made at the first checkpoint that is due, so a short call pays
/// nothing.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  ~ProgressLine() {
    if (!line_.is_valid()) return;
    Py_XDECREF(PyObject_CallMethod(line_.ptr(), "erase", nullptr));
    if (PyErr_Occurred() != nullptr) PyErr_WriteUnraisable(line_.ptr());
  }

  /// Running Python code is what lets it raise KeyboardInterrupt.
  void show(const Stage& stage) {
    const nanobind::gil_scoped_acquire acquired;
    if (!line_.is_valid()) line_ = nanobind::module_::import_("warpfit._progress").attr("Progress")();
    line_(stage.what, stage.done, stage.total);
  }

 private:
  nanobind::object line_;
};

class Watch {
  ProgressLine line_;
  Interruption interruption_{[this](const Stage& stage) { line_.show(stage); }};
  nanobind::gil_scoped_release released_;  // Last, so that the line ends with the GIL.
};

using Watched = nanobind::call_guard<Watch>;

}  // namespace warpfit::python
