#pragma once

#include <memory>
#include "base/input_files.hpp"
#include "xtopo/file_source.hpp"

namespace xtopo {

/// A directory on disk. The root of this machine is "".
class DirectorySource final : public FileSource {
 public:
  /// Each file that is read is added to `inputs`. With none, any number of threads may share it.
  explicit DirectorySource(std::string root, std::shared_ptr<InputFiles> inputs = {})
      : root_(std::move(root)), inputs_(std::move(inputs)) {}

  [[nodiscard]] FileEntry entry(const std::string& path) const override;
  [[nodiscard]] FileContents read(const std::string& path, std::size_t limit) const override;
  [[nodiscard]] std::optional<FileContents> read_unless_link(const std::string& path,
                                                             std::size_t limit) const override;
  [[nodiscard]] std::errc device_access(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& path) const override;

 private:
  std::string root_;
  std::shared_ptr<InputFiles> inputs_;
};

/// Whether the files are those of a capture that has been unpacked.
bool is_unpacked_capture(const FileSource& files);

}  // namespace xtopo
