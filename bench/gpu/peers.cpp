#include "gpu/peers.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "gpu/kernels.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {
namespace {

constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr auto i32 = CUSPARSE_INDEX_32I;
constexpr auto from_zero = CUSPARSE_INDEX_BASE_ZERO;

struct NotApplicable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require_sparse(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const std::string message = fmt::format("cuSPARSE: {}", cusparseGetErrorString(status));
  if (status == CUSPARSE_STATUS_NOT_SUPPORTED) throw NotApplicable(message);
  throw DeviceError(message);
}

/// A format that has no preprocessing may refuse it, and still multiplies.
void allow_refusal(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_NOT_SUPPORTED && status != CUSPARSE_STATUS_INVALID_VALUE)
    require_sparse(status);
}

/// Calls a cusparseCreate function, and owns what it makes.
template <auto destroy, class Handle, class... Parameters>
std::shared_ptr<std::remove_pointer_t<Handle>> create(cusparseStatus_t (*make)(Handle*, Parameters...),
                                                      std::type_identity_t<Parameters>... arguments) {
  Handle handle = nullptr;
  require_sparse(make(&handle, arguments...));
  return {handle, destroy};
}

cudaDataType data_type(const DeviceCsr& matrix) {
  return matrix.type == ElementType::f32 ? CUDA_R_32F : CUDA_R_64F;
}

/// The address of 0 or 1 in the matrix's type.
template <int value>
const void* scalar(const DeviceCsr& matrix) {
  return with_type(matrix.type, []<class T>(T) -> const void* {
    static constexpr T constant = value;
    return &constant;
  });
}

/// Preprocessing is kept in the descriptor, so each algorithm needs its own.
struct Described {
  std::shared_ptr<cusparseSpMatDescr> descriptor;
  std::vector<std::shared_ptr<void>> arrays;
};

Described as_csr(const DeviceCsr& matrix) {
  const Csr& host = matrix.host;
  return {create<cusparseDestroySpMat>(cusparseCreateCsr, host.rows, host.columns, host.entries(),
                                       matrix.offsets.get(), matrix.indices.get(), matrix.values.get(), i32,
                                       i32, from_zero, data_type(matrix))};
}

Described as_coo(cusparseHandle_t handle, const DeviceCsr& matrix) {
  const Csr& host = matrix.host;
  const std::shared_ptr<void> rows = allocate(host.entries() * sizeof(int));
  require_sparse(cusparseXcsr2coo(handle, static_cast<const int*>(matrix.offsets.get()), host.entries(),
                                  host.rows, static_cast<int*>(rows.get()), from_zero));
  return {create<cusparseDestroySpMat>(cusparseCreateCoo, host.rows, host.columns, host.entries(), rows.get(),
                                       matrix.indices.get(), matrix.values.get(), i32, from_zero,
                                       data_type(matrix)),
          {rows}};
}

HostArray<std::int64_t> slice_offsets(const Csr& matrix) {
  const std::int32_t slices = (matrix.rows + slice_height - 1) / slice_height;
  HostArray<std::int64_t> offsets(slices + 1, [&](std::int32_t slice) {
    std::int64_t width = 0;
    for (int row = slice * slice_height; row < std::min(matrix.rows, (slice + 1) * slice_height); ++row) {
      width = std::max<std::int64_t>(width, matrix.length(row));
    }
    return width * slice_height;
  });
  std::int64_t total = 0;
  for (std::int64_t& offset : offsets) total += std::exchange(offset, total);
  return offsets;
}

Described as_sliced_ell(const Gpu& gpu, const DeviceCsr& matrix) {
  const Csr& host = matrix.host;
  const HostArray<std::int64_t> host_offsets = slice_offsets(host);
  const std::int64_t slots = host_offsets[host_offsets.size() - 1];
  // Beyond the cache, this much padding cannot win. Within it, latency rules and padding may cost little.
  const std::int64_t most_slots = std::max<std::int64_t>(std::int64_t{4} * host.entries(), 4'000'000);
  if (slots > std::min<std::int64_t>(most_slots, std::numeric_limits<int>::max())) {
    throw NotApplicable(fmt::format("padding makes it {:.1f} times as large", 1.0 * slots / host.entries()));
  }
  const std::shared_ptr<void> offsets = gpu.upload<int>(host_offsets);
  const std::shared_ptr<void> indices = allocate(slots * sizeof(int));
  const std::shared_ptr<void> values = allocate(slots * size_of(matrix.type));
  with_type(matrix.type, [&]<class T>(T) {
    const auto typed = [](const auto& starts, const auto& columns, const auto& numbers) {
      return SparseArrays<T>{static_cast<int*>(starts.get()), static_cast<int*>(columns.get()),
                             static_cast<T*>(numbers.get())};
    };
    require(fill_slices(host.rows, typed(matrix.offsets, matrix.indices, matrix.values),
                        typed(offsets, indices, values), gpu.stream()));
  });
  return {create<cusparseDestroySpMat>(cusparseCreateSlicedEll, host.rows, host.columns, host.entries(),
                                       slots, slice_height, offsets.get(), indices.get(), values.get(), i32,
                                       i32, from_zero, data_type(matrix)),
          {offsets, indices, values}};
}

/// `call(function, last)` applies any of the three functions of a product, which differ in one argument only.
template <class Call>
Step prepare(const DeviceVectors& vectors, const Call& call, auto buffer_size, auto preprocess, auto multiply,
             bool preprocessed = true) {
  std::size_t bytes = 0;
  require_sparse(call(buffer_size, &bytes));
  const std::shared_ptr<void> buffer = allocate(bytes);
  if (preprocessed) allow_refusal(call(preprocess, buffer.get()));
  return {[=] { require_sparse(call(multiply, buffer.get())); }, &vectors};
}

Step spmv_step(cusparseHandle_t handle, const DeviceCsr& matrix, const DeviceVectors& vectors,
               const Described& described, cusparseSpMVAlg_t algorithm, bool preprocessed,
               bool y_to_x = false) {
  const auto dense = [&](Span<void> span) {
    return create<cusparseDestroyDnVec>(cusparseCreateDnVec, span.size, span.data, data_type(matrix));
  };
  const auto call = [=, x = dense(y_to_x ? vectors.y() : vectors.x()),
                     y = dense(y_to_x ? vectors.x() : vectors.y()), one = scalar<1>(matrix),
                     zero = scalar<0>(matrix), type = data_type(matrix)](auto function, auto last) {
    return function(handle, plain, one, described.descriptor.get(), x.get(), zero, y.get(), type, algorithm,
                    last);
  };
  return prepare(vectors, call, cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV, preprocessed);
}

Step spmm_step(cusparseHandle_t handle, const DeviceCsr& matrix, const DeviceVectors& vectors,
               cusparseSpMMAlg_t algorithm) {
  const auto dense = [&](Span<void> span) {
    const std::int64_t count = vectors.block().count, length = span.size / count;
    const bool by_rows = vectors.block().order == Order::row_major;
    return create<cusparseDestroyDnMat>(cusparseCreateDnMat, length, count, by_rows ? count : length,
                                        span.data, data_type(matrix),
                                        by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  };
  const auto call = [=, a = as_csr(matrix).descriptor, x = dense(vectors.x()), y = dense(vectors.y()),
                     one = scalar<1>(matrix), zero = scalar<0>(matrix),
                     type = data_type(matrix)](auto function, auto last) {
    return function(handle, plain, plain, one, a.get(), x.get(), zero, y.get(), type, algorithm, last);
  };
  return prepare(vectors, call, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM);
}

Contender contender(const std::string& name, const std::function<Step()>& make_step) {
  try {
    const Step step = make_step();
    step.queue();  // Some algorithms decline only when they are run.
    return {name, {step}};
  } catch (const NotApplicable& reason) {
    return {.name = name, .skipped = reason.what()};
  } catch (const DeviceError& failure) {
    return {.name = name, .error = failure.what()};
  }
}

}  // namespace

Cusparse::Cusparse(const Gpu& gpu) : gpu_(gpu) {
  cusparseHandle_t handle = nullptr;
  require_sparse(cusparseCreate(&handle));
  handle_.reset(handle);
  require_sparse(cusparseSetStream(handle, gpu.stream()));
}

std::vector<Contender> Cusparse::spmv(const DeviceCsr& matrix, const DeviceVectors& vectors,
                                      bool y_to_x) const {
  const auto peer = [&](const char* name, cusparseSpMVAlg_t algorithm, auto describe) {
    return contender(
        name, [&] { return spmv_step(handle_.get(), matrix, vectors, describe(), algorithm, true, y_to_x); });
  };
  const auto csr = [&] { return as_csr(matrix); };
  const auto coo = [&] { return as_coo(handle_.get(), matrix); };
  return {peer("csr_alg1", CUSPARSE_SPMV_CSR_ALG1, csr), peer("csr_alg2", CUSPARSE_SPMV_CSR_ALG2, csr),
          peer("coo_alg1", CUSPARSE_SPMV_COO_ALG1, coo), peer("coo_alg2", CUSPARSE_SPMV_COO_ALG2, coo),
          peer("sliced_ell", CUSPARSE_SPMV_SELL_ALG1, [&] { return as_sliced_ell(gpu_, matrix); })};
}

std::vector<Contender> Cusparse::spmm(const DeviceCsr& matrix, const DeviceVectors& vectors) const {
  const auto peer = [&](const char* name, cusparseSpMMAlg_t algorithm) {
    return contender(name, [&] { return spmm_step(handle_.get(), matrix, vectors, algorithm); });
  };
  return {peer("csr_alg1", CUSPARSE_SPMM_CSR_ALG1), peer("csr_alg2", CUSPARSE_SPMM_CSR_ALG2),
          peer("csr_alg3", CUSPARSE_SPMM_CSR_ALG3)};
}

Step Cusparse::unprepared_spmv(const DeviceCsr& matrix, const DeviceVectors& vectors) const {
  return spmv_step(handle_.get(), matrix, vectors, as_csr(matrix), CUSPARSE_SPMV_CSR_ALG1, false);
}

std::string Cusparse::version() {
  const auto property = [](libraryPropertyType which) {
    int value = 0;
    require_sparse(cusparseGetProperty(which, &value));
    return value;
  };
  return fmt::format("{}.{}.{}", property(MAJOR_VERSION), property(MINOR_VERSION), property(PATCH_LEVEL));
}

}  // namespace warpfit::bench
