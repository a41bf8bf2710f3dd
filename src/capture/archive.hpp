// Tar archives, to and from memory. xtopo never unpacks one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "capture/memory_source.hpp"

namespace xtopo {

inline constexpr std::size_t kMaxArchiveEntries = 250'000;
inline constexpr std::size_t kMaxUnpackedBytes = std::size_t{128} << 20;  ///< Names count too.

/// The tree in a tar archive, compressed or not. If it is all inside one folder, that folder is the
/// root. Empty if `bytes` is no archive; throws Error if it is a damaged one.
std::optional<MemorySource> read_archive(std::string_view bytes, const std::string& name);

/// A gzipped tar archive with no owners or dates. Failed reads are stored as empty files.
std::string write_archive(const MemorySource& tree);

}  // namespace xtopo
