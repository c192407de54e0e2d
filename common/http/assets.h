// The files of a web page, as cmake/Web.cmake embeds them in a program.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace tessera::http {

// All of it lives as long as the program.
struct Asset {
  std::string_view path;  // Such as /play/main.js.
  std::string_view content_type;
  std::string_view bytes;
  std::string_view etag;  // With its quotes, as the header has it.
};

struct AssetHeader {
  std::string_view name;
  std::string_view value;
};

// To be sent with every asset. A page can load from, and connect to, its own origin alone, and runs
// no inline script or style. Browsers revalidate by ETag, so an upgrade shows at once.
inline constexpr std::array<AssetHeader, 4> kAssetHeaders = {{
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-cache"},
}};

// Null if there is none. The path has no query and no trailing slash.
inline const Asset* FindAsset(std::span<const Asset> assets, std::string_view path) {
  const auto found = std::ranges::find(assets, path, &Asset::path);
  return found == assets.end() ? nullptr : &*found;
}

// Whether a request with this If-None-Match is to be answered with 304.
inline bool IsCached(const Asset& asset, std::string_view if_none_match) {
  return if_none_match == "*" || if_none_match.find(asset.etag) != std::string_view::npos;
}

}  // namespace tessera::http
