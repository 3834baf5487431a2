#include "petsc/shadow.hpp"

#include <omp.h>
#include <petsc/private/petscimpl.h>
#include <petscdevice.h>

#include <cstdlib>
#include <string_view>

#include "core/words.hpp"

namespace warpfit::petsc {
namespace {

/// No exception may pass through PETSc.
template <class F>
PetscErrorCode guarded(const F& f) {
  PetscFunctionBegin;
  try {
    f();
  } catch (const std::exception& error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "warpfit: %s", error.what());
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// The same, as an event that -log_view shows.
template <class F>
PetscErrorCode logged(const char* name, Mat matrix, const F& f) {
  PetscLogEvent event = 0;
  PetscFunctionBegin;
  PetscCall(PetscLogEventRegister(name, MAT_CLASSID, &event));
  PetscCall(PetscLogEventBegin(event, matrix, 0, 0, 0));
  PetscCall(guarded(f));
  PetscCall(PetscLogEventEnd(event, matrix, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode view_of(Mat block, MatrixView* view) {
  PetscInt rows = 0;
  PetscInt columns = 0;
  const PetscInt* offsets = nullptr;
  const PetscInt* indices = nullptr;
  PetscScalar* values = nullptr;
  PetscFunctionBegin;
  PetscCall(MatGetSize(block, &rows, &columns));
  PetscCall(MatSeqAIJGetCSRAndMemType(block, &offsets, &indices, &values, nullptr));
  const auto entries = static_cast<std::size_t>(offsets[rows]);
  *view = csr(rows, columns, Span(offsets, rows + 1), Span(indices, entries), Span(values, entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// PETSc's own count of changes to the pattern misses some, such as a transposition in place.
std::array<std::size_t, 4> pattern_of(const MatrixView& view) {
  const auto hash = [](const Array& indices) {
    return std::hash<std::string_view>()(
        {static_cast<const char*>(indices.data), indices.size * sizeof(PetscInt)});
  };
  return {static_cast<std::size_t>(view.columns), view.values.size, hash(view.row_indices),
          hash(view.column_indices)};
}

struct Settings {
  /// PETSc's programs mostly fill the cores with ranks.
  PetscInt threads = std::getenv("OMP_NUM_THREADS") != nullptr ? omp_get_max_threads() : 1;
  std::array<char, 256> candidate{};
  PetscBool explains = PETSC_FALSE;
};

PetscErrorCode read_settings(Mat matrix, Settings* settings) {
  PetscOptions options = nullptr;
  const char* prefix = nullptr;
  PetscFunctionBegin;
  PetscCall(PetscObjectGetOptions(reinterpret_cast<PetscObject>(matrix), &options));
  PetscCall(MatGetOptionsPrefix(matrix, &prefix));
  PetscCall(PetscOptionsGetInt(options, prefix, "-mat_warpfit_threads", &settings->threads, nullptr));
  PetscCheck(settings->threads > 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-mat_warpfit_threads must be at least 1");
  PetscCall(PetscOptionsGetString(options, prefix, "-mat_warpfit_candidate", settings->candidate.data(),
                                  settings->candidate.size(), nullptr));
  PetscCall(PetscOptionsGetBool(options, prefix, "-mat_warpfit_explain", &settings->explains, nullptr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// A plan takes no more threads than OpenMP offered when it was made.
class Threads {
 public:
  explicit Threads(PetscInt count) { omp_set_num_threads(static_cast<int>(count)); }
  Threads(const Threads&) = delete;
  ~Threads() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// The stream of PETSc's own vector kernels.
PetscErrorCode current_stream([[maybe_unused]] Stream* stream) {
  PetscFunctionBegin;
#if PetscDefined(HAVE_CUDA)
  PetscDeviceContext context = nullptr;
  void* handle = nullptr;
  PetscCall(PetscDeviceContextGetCurrentContext(&context));
  PetscCall(PetscDeviceContextGetStreamHandle(context, &handle));
  *stream = *static_cast<Stream*>(handle);
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// A vector's elements, by the second accessor if there is one and otherwise on the host.
template <class T>
PetscErrorCode take(Vec vector, PetscErrorCode (*on_host)(Vec, T**),
                    PetscErrorCode (*anywhere)(Vec, T**, PetscMemType*), Span<T>* span) {
  PetscInt size = 0;
  PetscMemType type = PETSC_MEMTYPE_HOST;
  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(vector, &size));
  PetscCall(anywhere != nullptr ? anywhere(vector, &span->data, &type) : on_host(vector, &span->data));
  *span = {span->data, static_cast<std::size_t>(size),
           PetscMemTypeHost(type) ? Memory::host : Memory::device};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// Calls `f(x, y)` with the vectors' elements: on the GPU if they can be there, and otherwise on the host.
template <class F>
PetscErrorCode with_elements(Vec x, Vec y, bool reads_y, const F& f) {
  bool x_on_gpu = false;
  bool y_on_gpu = false;
  Span<const PetscScalar> from;
  Span<PetscScalar> to;
  PetscFunctionBegin;
  PetscCall(is_on_gpu(x, &x_on_gpu));
  PetscCall(is_on_gpu(y, &y_on_gpu));
  PetscCall(take(x, VecGetArrayRead, x_on_gpu ? VecGetArrayReadAndMemType : nullptr, &from));
  PetscCall(reads_y ? take(y, VecGetArray, y_on_gpu ? VecGetArrayAndMemType : nullptr, &to)
                    : take(y, VecGetArrayWrite, y_on_gpu ? VecGetArrayWriteAndMemType : nullptr, &to));
  PetscCall(f(from, to));
  PetscCall((x_on_gpu ? VecRestoreArrayReadAndMemType : VecRestoreArrayRead)(x, &from.data));
  PetscCall(reads_y ? (y_on_gpu ? VecRestoreArrayAndMemType : VecRestoreArray)(y, &to.data)
                    : (y_on_gpu ? VecRestoreArrayWriteAndMemType : VecRestoreArrayWrite)(y, &to.data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

}  // namespace

PetscErrorCode is_on_gpu([[maybe_unused]] Vec vector, bool* result) {
  PetscBool is_cuda = PETSC_FALSE;
  PetscFunctionBegin;
#if PetscDefined(HAVE_CUDA)
  PetscCall(
      PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(vector), &is_cuda, VECSEQCUDA, VECMPICUDA, ""));
#endif
  *result = is_cuda && has_gpu();
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first plan may compress the values. Once they have changed, they are taken to change again.
PetscErrorCode Shadow::refresh(Mat whole, Mat block, Operation operation, SpmvOptions options,
                               Planned& planned) {
  MatrixView view;
  Settings settings;
  PetscFunctionBegin;
  PetscCall(view_of(block, &view));
  PetscCall(read_settings(whole, &settings));
  const Threads threads(settings.threads);
  const auto pattern = pattern_of(view);
  options.updatable = planned.workspace && pattern == planned.pattern;
  options.candidate = settings.candidate.data();
  if (options.updatable && planned.updatable) {
    PetscCall(logged("WarpfitUpdate", whole, [&] { planned.plan->update(view.values, options.stream); }));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  planned = {.pattern = pattern, .updatable = options.updatable};
  PetscCall(logged("WarpfitPlan", whole, [&] {
    planned.plan = std::make_unique<SpmvPlan<PetscScalar>>(
        operation == Operation::plain ? view : transposed(view), options);
    planned.workspace = std::make_unique<Workspace>(planned.plan->make_workspace());
  }));
  if (settings.explains && PetscGlobalRank == 0)
    PetscCall(PetscPrintf(PETSC_COMM_SELF, "%s\n", join(*planned.plan).c_str()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Shadow::multiply(Mat whole, Mat block, Operation operation, Vec x, Vec addend, Vec y) {
  Version version;
  PetscFunctionBegin;
  PetscCall(PetscObjectGetId(reinterpret_cast<PetscObject>(block), &version.block));
  PetscCall(PetscObjectStateGet(reinterpret_cast<PetscObject>(block), &version.block_state));
  PetscCall(PetscObjectStateGet(reinterpret_cast<PetscObject>(whole), &version.whole_state));
  if (addend != nullptr && addend != y) PetscCall(VecCopy(addend, y));
  const auto run = [&](Span<const PetscScalar> from, Span<PetscScalar> to) {
    const bool on_gpu = from.memory == Memory::device || to.memory == Memory::device;
    Planned& planned = planned_.at((on_gpu ? 2 : 0) + (operation == Operation::plain ? 0 : 1));
    Stream stream = nullptr;
    PetscFunctionBegin;
    if (on_gpu) PetscCall(current_stream(&stream));
    if (!planned.workspace || planned.version != version)
      PetscCall(refresh(whole, block, operation, {on_gpu ? Backend::cuda : Backend::cpu, stream}, planned));
    planned.version = version;
    const PetscScalar beta = addend != nullptr ? 1 : 0;
    PetscCall(guarded([&] {
      planned.plan->multiply(from, to,
                             {.beta = beta, .stream = stream, .workspace = planned.workspace.get()});
    }));
    PetscCall(PetscLogFlops(2.0 * static_cast<double>(planned.plan->entries())));
    PetscFunctionReturn(PETSC_SUCCESS);
  };
  PetscCall(with_elements(x, y, addend != nullptr, run));
  PetscFunctionReturn(PETSC_SUCCESS);
}

}  // namespace warpfit::petsc
