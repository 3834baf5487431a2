// A target reads some bytes, and checks what it gets. It may throw a `warpfit::Error`, and nothing else.
#pragma once

#include <string_view>

namespace warpfit::fuzz {

/// Ends the program unless the claim holds.
void require(bool holds, const char* claim);

void matrix(std::string_view bytes);
void vector(std::string_view bytes);
void graph(std::string_view bytes);
void long_graph(std::string_view bytes);
void ids(std::string_view bytes);
void weights(std::string_view bytes);
void chains(std::string_view bytes);
void archive(std::string_view bytes);
void ptx(std::string_view bytes);
void arguments(std::string_view bytes);
void source(std::string_view bytes);
void profile(std::string_view bytes);
void trees(std::string_view bytes);

}  // namespace warpfit::fuzz
