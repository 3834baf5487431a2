// The readers of stored profiles and of learned trees.
#include <string>
#include <vector>

#include "model/profile_record.hpp"
#include "model/store.hpp"
#include "model/trees.hpp"
#include "targets.hpp"

namespace warpfit::fuzz {

void profile(std::string_view bytes) {
  // The fuzzer would never hit on a checksum, so it gets one unless it has tried its own.
  std::string text(bytes);
  if (bytes.find("check") == bytes.npos) text += "check " + store::hash_of(bytes) + '\n';
  const ProfileRecord record = parse_profile(text, "a.profile");
  require(file_name_of(record.profile).find('/') == std::string::npos,
          "a profile's name stays in its folder");
  for (const Feature& figure : figures_of(record))
    require(figure.value > 0, "a device's figures are positive");
}

void trees(std::string_view bytes) {
  const Trees read(bytes);
  const std::vector<Trees::Column> columns(read.names().size(), {0, 1, -2, 1e300});
  static_cast<void>(read(columns, 4));
}

}  // namespace warpfit::fuzz
