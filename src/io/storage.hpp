#pragma once

#include "core/storage.hpp"

namespace warpfit::io {

using warpfit::Storage;

}  // namespace warpfit::io
