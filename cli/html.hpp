// Reports are single pages that need no other file and no script.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace warpfit::cli {

inline std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text)
    html += std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                         : fmt::format("&#{};", int{c});
  return html;
}

/// The title is text, and the body and the style that is added to the common one are not.
inline std::string html_page(std::string_view title, std::string_view body, std::string_view style = {}) {
  constexpr std::string_view common_style =
      "body{font:15px/1.5 system-ui,sans-serif;max-width:60em;margin:2em auto;padding:0 1em;color:#222;"
      "background:#fff}table{border-collapse:collapse;margin:1em 0}caption{text-align:left}"
      "td,th{padding:.3em .7em;text-align:right;white-space:nowrap}"
      "pre{background:#f3f3f3;padding:1em;overflow:auto}";
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>warpfit: {0}</title>"
      "<style>{1}{2}</style></head>\n<body><h1>{0}</h1>\n{3}</body></html>\n",
      escaped(title), common_style, style, body);
}

}  // namespace warpfit::cli
