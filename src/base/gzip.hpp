#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace xtopo {

/// What a gzip stream holds. Empty if `bytes` is not one, or holds more than `limit`.
std::optional<std::string> gunzip(std::string_view bytes, std::size_t limit);

}  // namespace xtopo
