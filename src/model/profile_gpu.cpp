#include "model/cards.hpp"
#include "model/profile_record.hpp"

namespace warpfit {

ProfileRecord gpu_record() {
  Profile shipped = shipped_profile(gpu::attributes());
#ifdef WARPFIT_HAS_CUDA
  if (shipped.cluster_blocks > 1) {
    static const bool has_clusters = runs_hopper_code();
    if (!has_clusters) shipped.cluster_blocks = 1;
  }
#endif
  return stored_or(std::move(shipped));
}

Profile gpu_profile() { return gpu_record().profile; }

Profile known_gpu_profile(const std::string& name) {
  return known_card(name.find("200") != std::string::npos ? "h200" : "h100").value_or(Profile{});
}

}  // namespace warpfit
