// RCCL's releases. No other code tests a version number.
#pragma once

#include "xtopo/settings.hpp"

namespace xtopo {

inline constexpr std::string_view kRcclVersionSetting = "XTOPO_RCCL_VERSION";

/// The rules of "2.28.3", "2.28" or, with its ROCm, "2.28.3+rocm7.12". Empty for any other text.
std::optional<RcclRelease> parse_rccl_release(std::string_view text);
/// The inverse of parse_rccl_release().
std::string to_string(const RcclRelease& release);

/// The setting for a release that `origin` reported, with its ROCm if `rocm` is a version. Empty if
/// `version` is not one of RCCL's.
std::optional<Assignment> release_setting(std::string_view version, std::string_view rocm,
                                          std::string_view origin);

/// The settings by which to plan a file or advice for stock RCCL. If the release is not known, they
/// allow only what every release can do.
Settings for_stock_rccl(Settings settings);

}  // namespace xtopo
