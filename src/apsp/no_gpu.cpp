// Stands in for the GPU's builders in a build without CUDA, which prices their candidates all the same.
#include "apsp/bits/strips.hpp"
#include "apsp/eliminate/widths.hpp"
#include "apsp/relax/teams.hpp"

namespace warpfit::on_gpu {
namespace {
[[noreturn]] void refuse() { throw DeviceError(why_no_gpu()); }
}  // namespace

apsp::Method build_bits(const apsp::Problem&, const apsp::Hops&, Strips, Team) { refuse(); }
apsp::Method build_relax(const apsp::Problem&, Pace, BlockTeams) { refuse(); }
apsp::Method build_relax(const apsp::Problem&, Pace, Team) { refuse(); }

std::function<void(const apsp::Block&)> eliminate::build_sweeper(const apsp::Problem&,
                                                                 const std::shared_ptr<const Layout>&,
                                                                 const Widths&) {
  refuse();
}

}  // namespace warpfit::on_gpu
