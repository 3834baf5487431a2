#include "spmv/engine.hpp"

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "model/placement.hpp"
#include "spmv/trial.hpp"
#include "warpfit/error.hpp"

namespace warpfit::spmv {
namespace {

using std::to_string;

/// Keeps the distance between a vector's elements within 32 bits.
constexpr std::int64_t most_vectors = 1 << 27;

constexpr std::size_t lent_slots = 8;

std::uint64_t next_identity() {
  static std::atomic<std::uint64_t> count;
  return ++count;
}

Side side_of([[maybe_unused]] Backend backend) {
#ifdef WARPFIT_HAS_CUDA
  if (backend == Backend::cuda) return on_gpu::spmv_side();
#endif
  return on_cpu::spmv_side();
}

std::vector<Planned> plan_all(Side side, Backend backend, const MatrixView& matrix, ElementType type,
                              const SpmvOptions& options) {
  check_options(options);
  std::vector<Planned> planned;
  planned.push_back(plan_as_asked(side, backend, matrix, type, false, options));
  if (options.transposed) planned.push_back(plan_as_asked(side, backend, matrix, type, true, options));
  return planned;
}

std::size_t bytes_in(const Array& array) { return array.size * bytes_of(array.type); }

void check_operand(const char* name, const Operand& operand, std::int64_t length) {
  const Array& array = operand.elements;
  if (operand.vectors < 0 || operand.vectors > most_vectors) {
    throw InputError(name + (" has " + to_string(operand.vectors)) + " vectors, and may have 0 to " +
                     to_string(most_vectors));
  }
  if (std::cmp_not_equal(array.size, length * operand.vectors)) {
    throw InputError(name + (" has " + to_string(array.size)) + " elements, but the product needs " +
                     (operand.vectors == 1 ? "" : to_string(operand.vectors) + " vectors of ") +
                     to_string(length));
  }
  if (array.size > 0 && array.data == nullptr) throw InputError(name + std::string(" is null"));
  if (array.memory == Memory::device &&
      reinterpret_cast<std::uintptr_t>(array.data) % bytes_of(array.type) != 0) {
    throw InputError(name +
                     std::string(" is in device memory, and is not aligned to the size of its elements"));
  }
}

bool overlap(const Array& a, const Array& b) {
  const auto start = [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data); };
  return std::max(start(a), start(b)) < std::min(start(a) + bytes_in(a), start(b) + bytes_in(b));
}

Strides strides_of(const Operand& operand, std::int64_t length) {
  return operand.order == Order::row_major ? Strides{operand.vectors, 1} : Strides{1, length};
}

/// Points `array` at memory of the other kind, which the result owns.
Buffer stage(Array& array, Memory memory, bool keep_contents, Stream stream) {
  if (array.memory == memory || array.size == 0) return {};
  Buffer staged(bytes_in(array), memory, stream);
  void* data = staged.as<char>().data;
  if (keep_contents) copy_bytes(data, array.data, bytes_in(array), stream);
  array.data = data;
  return staged;
}

}  // namespace

void check_options(const SpmvOptions& options) {
  if (options.products < 0) throw InputError("the number of products is " + to_string(options.products));
  if (options.row_major_vectors < 1 || options.row_major_vectors > most_vectors) {
    throw InputError("the option `row_major_vectors` is " + to_string(options.row_major_vectors) +
                     ", and may be 1 to " + to_string(most_vectors));
  }
}

Engine::Engine(const MatrixView& matrix, ElementType type, const SpmvOptions& options)
    : identity(next_identity()),
      backend(place(matrix, options)),
      rows(matrix.rows),
      columns(matrix.columns),
      entries(static_cast<std::int64_t>(matrix.values.size)),
      type_(type),
      device_(backend == Backend::cuda ? gpu::current_device() : -1),
      side_(side_of(backend)),
      planned_(plan_all(side_, backend, matrix, type, options)),
      lender_(scratch_bytes(), lent_slots, true, options.stream) {}

// The matrix and its transpose keep their scratch apart: each leaves it fit for its own kernel only.
std::size_t Engine::scratch_bytes() const {
  std::size_t bytes = 0;
  for (const Planned& each : planned_) bytes += each.layout.scratch_bytes;
  return bytes;
}

Buffer Engine::make_workspace() const {
  require_own_device();
  return make_scratch(scratch_bytes(), nullptr);
}

const Planned& Engine::planned(Operation operation) const {
  if (operation == Operation::plain) return planned_.front();
  if (planned_.size() < 2)
    throw InputError("a transpose or adjoint needs a plan with the option `transposed`");
  return planned_.back();
}

void Engine::require_own_device() const {
  if (backend == Backend::cuda) gpu::require_device(device_);
}

void Engine::update(Array values, Stream stream) {
  if (!planned_.front().layout.update) throw InputError("an update needs a plan with the option `updatable`");
  if (std::cmp_not_equal(values.size, entries)) {
    throw InputError("the update has " + to_string(values.size) + " values, but the matrix has " +
                     to_string(entries));
  }
  require_own_device();
  side_.update(planned_, values, type_, stream);
}

void Engine::multiply(const Request& request) {
  const bool plain = request.operation == Operation::plain;
  const std::int64_t x_length = plain ? columns : rows;
  const std::int64_t y_length = plain ? rows : columns;
  std::ignore = planned(request.operation);
  check_operand("x", request.x, x_length);
  check_operand("y", request.y, y_length);
  if (request.x.vectors != request.y.vectors) throw InputError("x and y have different numbers of vectors");
  if (overlap(request.x.elements, request.y.elements)) throw InputError("x and y overlap");
  if (backend == Backend::cpu && (request.alpha.address != nullptr || request.beta.address != nullptr)) {
    throw InputError("alpha or beta is in device memory, but the plan runs on the CPU");
  }
  require_own_device();
  if (request.y.elements.size == 0) return;

  Request here = request;
  const bool reads_y = request.beta.address != nullptr || request.beta.value != 0.0;
  const Buffer x = stage(here.x.elements, memory(), true, request.stream);
  const Buffer y = stage(here.y.elements, memory(), reads_y, request.stream);
  launch(here, x_length, y_length);
  if (y.bytes() > 0) {
    copy_bytes(const_cast<void*>(request.y.elements.data), here.y.elements.data, y.bytes(), request.stream);
  }
}

void Engine::launch(const Request& request, std::int64_t x_length, std::int64_t y_length) {
  const Layout& layout = planned(request.operation).layout;
  Call call{.x = request.x.elements.data,
            .y = const_cast<void*>(request.y.elements.data),
            .x_strides = strides_of(request.x, x_length),
            .y_strides = strides_of(request.y, y_length),
            .alpha = request.alpha,
            .beta = request.beta,
            .conjugate = request.operation == Operation::adjoint,
            .stream = request.stream};
  ScratchLender::Loan loan;
  if (layout.scratch_bytes > 0) {
    if (request.workspace == nullptr) loan = lender_.lend(request.stream);
    char* scratch =
        request.workspace != nullptr ? request.workspace->as<char>().data : static_cast<char*>(loan.data);
    call.scratch =
        scratch + (request.operation == Operation::plain ? 0 : planned_.front().layout.scratch_bytes);
  }
  multiply_all(layout, call, request.x.vectors, type_);
}

}  // namespace warpfit::spmv
