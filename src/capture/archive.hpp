// Tar archives, read into memory and never unpacked.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "capture/memory_source.hpp"

namespace xtopo {

inline constexpr std::size_t kMaxArchiveEntries = 1'000'000;
inline constexpr std::size_t kMaxUnpackedBytes = std::size_t{128} << 20;  ///< Names count too.

/// The tree in a tar archive, compressed or not. If it is all inside one folder, that folder is the
/// root. Empty if `bytes` is no archive; throws Error if it is a damaged one.
std::optional<MemorySource> read_archive(std::string_view bytes, const std::string& name);

}  // namespace xtopo
