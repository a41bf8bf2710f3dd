#pragma once

#include "discover/importer.hpp"

namespace xtopo {

/// The loader's way into archives, compressed files and folders.
extern const Importer kImporter;

}  // namespace xtopo
