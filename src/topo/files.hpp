#pragma once

#include "xtopo/file_source.hpp"

namespace xtopo {

/// The first `limit` bytes of a file. Unlike a C++ stream, it tells a failed read from an empty
/// file: KFD lets a container open a hidden GPU's files and then fails the read with EPERM.
FileContents read_prefix(const std::string& path, std::size_t limit);

std::string describe(std::errc error);

}  // namespace xtopo
