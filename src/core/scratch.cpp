#include "core/scratch.hpp"

namespace warpfit {

Buffer make_scratch(std::size_t bytes, Stream stream) {
  if (bytes == 0) return {};
  Buffer scratch(bytes, Memory::device);
  gpu::queue_fill(scratch.as<char>().data, 0, bytes, stream);
  gpu::wait(stream);
  return scratch;
}

ScratchLender::ScratchLender(std::size_t bytes, std::size_t slots, bool zeroed, Stream stream)
    : bytes_(bytes), zeroed_(zeroed), scratch_(make_scratch(slots * bytes, stream)), owners_(slots) {}

ScratchLender::Loan ScratchLender::lend(Stream stream) {
  const gpu::Queue queue = gpu::queue_of(stream);
  {
    const std::scoped_lock lock(mutex_);
    for (std::size_t slot = 0; slot < owners_.size(); ++slot) {
      if (!owners_[slot]) owners_[slot] = queue;
      if (owners_[slot] == queue) return {scratch_.as<char>().data + slot * bytes_, {}};
    }
  }
  Buffer temporary(bytes_, Memory::device, stream);
  void* data = temporary.as<char>().data;
  if (zeroed_) gpu::queue_fill(data, 0, bytes_, stream);
  return {data, std::move(temporary)};
}

}  // namespace warpfit
