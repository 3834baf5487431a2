#include "chain/common.hpp"

#include <algorithm>
#include <string>

#include "core/gpu.hpp"
#include "model/placement.hpp"
#include "warpfit/error.hpp"

namespace warpfit::chain {

bool weighs_gpu(const ChainOptions& options, const std::vector<PricedCandidate>& on_cpu) {
  if (options.backend != Backend::automatic) return resolve(options.backend) == Backend::cuda;
  const bool is_quick = std::ranges::any_of(on_cpu, [&](const PricedCandidate& each) {
    return each.name.starts_with(options.candidate) && !gpu_could_win(each.prediction.middle_us());
  });
  return !is_quick && has_gpu();
}

Spares::Loan::Loan(Spares& owner, std::size_t bytes, Memory memory) : owner_(owner) {
  if (bytes == 0) return;
  const std::scoped_lock lock(owner.mutex_);
  const auto spare = std::ranges::find_if(owner.free_, [&](const Buffer& buffer) {
    return buffer.bytes() == bytes && buffer.as<std::byte>().memory == memory;
  });
  if (spare == owner.free_.end()) {
    owner.free_.reserve(++owner.made_);  // So that giving it back cannot fail.
    buffer_ = Buffer(bytes, memory);
  } else {
    buffer_ = std::move(*spare);
    owner.free_.erase(spare);
  }
}

Spares::Loan::~Loan() {
  if (buffer_.bytes() == 0) return;
  const std::scoped_lock lock(owner_.mutex_);
  owner_.free_.push_back(std::move(buffer_));
}

void require_readable(const void* data, std::size_t size, Memory memory, std::string_view name) {
  if (memory == Memory::host || size == 0 || gpu::can_read(data)) return;
  throw InputError(std::string(name) + " is marked as device memory, but the GPU cannot read it");
}

void require_length(std::size_t length, std::size_t wanted, std::string_view name) {
  if (length == wanted) return;
  throw InputError(std::string(name) + " must have length " + std::to_string(wanted) + ", not " +
                   std::to_string(length));
}

}  // namespace warpfit::chain
