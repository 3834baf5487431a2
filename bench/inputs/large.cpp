#include "inputs/generators.hpp"
#include "inputs/patterns.hpp"

namespace warpfit::bench {

std::vector<Generator> large_generators() {
  return {
      {"lap7", [] { return stencil({.side = 200, .reach = 1}); }, false},
      {"hpcg27", [] { return stencil({.side = 128, .reach = 3}); }, false},
      {"var27", [] { return with_random_values(stencil({.side = 128, .reach = 3})); }},
      {"fem3",
       [] { return with_random_values(stencil({.side = 72, .reach = 3, .unknowns = 3, .dropped = 0.35})); }},
      {"mesh", [] { return with_random_values(stencil({.side = 150, .reach = 3, .dropped = 0.5})); }},
      {"rmat21", [] { return rmat(21, 32, false); }},
      {"rmat21p", [] { return rmat(21, 32, true); }, false},
  };
}

}  // namespace warpfit::bench
