// What chains and the general recurrence share: the choice between devices, and the arrays of a call.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <string_view>
#include <vector>

#include "model/planner.hpp"
#include "warpfit/array.hpp"
#include "warpfit/chain.hpp"

namespace warpfit::chain {

/// The priced candidates of both devices.
template <class Built>
class Offers {
 public:
  void add(const Profile& profile, std::string name, const Work& work, double bytes,
           std::function<Built()> build) {
    price(profile, {},
          {&priced_.emplace_back(PricedCandidate{.name = std::move(name), .bytes = bytes, .work = work}), 1});
    offers_.push_back({profile.device, profile.source, std::move(build)});
  }

  [[nodiscard]] const std::vector<PricedCandidate>& priced() const { return priced_; }

  /// Returns what builds it.
  const std::function<Built()>& choose(const ChainOptions& options, Explanation& explanation) const {
    const Offer& offer = offers_[rank(priced_, {.candidate = options.candidate}, explanation)];
    explanation.device = offer.device;
    explanation.profile = offer.source;
    return offer.build;
  }

 private:
  struct Offer {
    std::string device;
    std::string source;
    std::function<Built()> build;
  };

  std::vector<PricedCandidate> priced_;
  std::vector<Offer> offers_;
};

/// Whether to price the GPU too. CUDA is not started for a job that the CPU ends before a GPU could answer.
/// Throws a DeviceError if `cuda` is asked for and there is none.
bool weighs_gpu(const ChainOptions& options, const std::vector<PricedCandidate>& on_cpu);

/// Memory that a plan's calls borrow. It is allocated when none that fits is free, and kept.
class Spares {
 public:
  /// Work that uses it must have ended when it is destroyed.
  class Loan {
   public:
    Loan(Spares& owner, std::size_t bytes, Memory memory);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    [[nodiscard]] std::byte* data() const { return buffer_.as<std::byte>().data; }

   private:
    Spares& owner_;
    Buffer buffer_;
  };

 private:
  std::mutex mutex_;
  std::vector<Buffer> free_;
  std::size_t made_ = 0;
};

/// A caller's array, or room for it in another memory. An empty one has null data.
template <class T>
class Staged {
 public:
  Staged(Span<T> array, Memory memory, Spares& spares, Stream stream)
      : array_(array),
        bytes_(array.memory == memory ? 0 : array.size * sizeof(T)),
        room_(spares, bytes_, memory),
        stream_(stream) {}

  [[nodiscard]] T* data() const {
    return array_.size == 0 ? nullptr : bytes_ == 0 ? array_.data : reinterpret_cast<T*>(room_.data());
  }

  /// Each waits for its copy, if one is needed.
  void fetch() const { copy_bytes(room_.data(), array_.data, bytes_, stream_); }
  void deliver() const { copy_bytes(array_.data, room_.data(), bytes_, stream_); }

 private:
  Span<T> array_;
  std::size_t bytes_;
  Spares::Loan room_;
  Stream stream_;
};

/// Throws if an array is said to be on the device and is not.
void require_readable(const void* data, std::size_t size, Memory memory, std::string_view name);

void require_length(std::size_t length, std::size_t wanted, std::string_view name);

template <class T>
void require_array(Span<T> array, std::size_t length, std::string_view name) {
  require_length(array.size, length, name);
  require_readable(array.data, array.size, array.memory, name);
}

}  // namespace warpfit::chain
