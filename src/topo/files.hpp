#pragma once

#include "xtopo/file_source.hpp"

namespace xtopo {

/// The first `limit` bytes of a file. Unlike a C++ stream, it tells a failed read from an empty
/// file: KFD lets a container open a hidden GPU's files and then fails the read with EPERM.
FileContents read_prefix(const std::string& path, std::size_t limit);

/// The lines of a file that somebody typed. Throws Error if it is not plain text.
std::vector<std::string_view> lines_of(std::string_view text, std::string_view file);

std::string describe(std::errc error);

}  // namespace xtopo
