// Reads logs and archives that a test holds in memory.
#pragma once

#include <sys/mman.h>

#include <utility>

#include "base/text.hpp"
#include "capture/archive.hpp"
#include "logs/log_reader.hpp"

namespace xtopo {

inline JobLog read_log(std::string_view text, const std::string& name) {
  LogReader reader;
  reader.read(name, [&] { return std::exchange(text, {}); });
  return std::move(reader).finish(name);
}

/// The tree in an archive. Empty if `bytes` is no archive, or has none; throws Error on damage.
inline std::optional<MemorySource> read_archive(std::string_view bytes, const std::string& name) {
  const Descriptor file(memfd_create("archive", MFD_CLOEXEC));
  if (!file.is_open() || !file.write_all(bytes)) throw std::bad_alloc();
  ArchiveReader archive = ArchiveReader::of_file(cat("/proc/self/fd/", file.get()), name);
  TreeCollector collector(name);
  while (archive.next()) collector.take(archive);
  return std::move(collector).tree();
}

}  // namespace xtopo
