// How the loader opens what only the command can read, since only it links an archive library.
#pragma once

#include "base/input_files.hpp"
#include "discover/recording.hpp"
#include "topo/job_log.hpp"

namespace xtopo {

struct NamedText {
  std::string name;
  std::string text;
};

/// What a file or a folder turned out to hold.
struct Imported {
  std::optional<Replay> tree = {};
  std::optional<NamedText> xml = {};  ///< Never beside a tree.
  std::optional<JobLog> log = {};
};

/// Each function throws Error if its input is damaged, is ambiguous or holds nothing of use. A file
/// that is packed or in a folder is added to `files_read`; the caller adds a plain one.
struct Importer {
  /// Any input but a directory that is laid out like `/`. The path "-" is standard input.
  /// `logs` are more files or folders of the same job's log. With no `path`, they are all there is.
  Imported (*open)(const std::optional<std::string>& path, const std::vector<std::string>& logs,
                   InputFiles& files_read);
  /// The XML file whose root element is `root`.
  NamedText (*open_xml)(const std::string& path, std::string_view root, InputFiles& files_read);
  /// A capture that has been unpacked. `name` is for messages.
  Replay (*replay_directory)(const FileSource& directory, const std::string& name);
};

}  // namespace xtopo
