// Finds out what an input holds, in one pass, since it may be a pipe. Contents decide, not names.
#include "import/importer.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "capture/archive.hpp"
#include "capture/capture.hpp"
#include "import/file_walk.hpp"
#include "import/pasted_xml.hpp"

namespace xtopo {
namespace {

class InputSorter {
 public:
  /// `root` is the root element of the XML file that is wanted.
  InputSorter(const std::string& path, std::string_view root, InputFiles& files_read)
      : path_(path),
        name_(input_name(path)),
        root_(root),
        files_read_(files_read),
        is_folder_(is_folder(path)),
        tree_(name_) {}

  Imported open() && {
    for_each_entry(path_, files_read_, [&](ArchiveReader& archive) {
      note_packing(archive);
      // The trees of two archives in one folder would run together.
      if ((is_folder_ || !tree_.take(archive)) && !tree_.has_sysfs()) examine(archive);
    });
    if (is_folder_) refuse("there is no sys/ in it, so it is not laid out like /");
    if (tree_.has_sysfs() || !xml_) {
      if (std::optional<MemorySource> tree = std::move(tree_).tree()) {
        Replay replay = replay_of(std::move(*tree), name_);
        files_read_.add(path_, replay.is_capture ? FileKind::capture : FileKind::archive);
        return {.tree = std::move(replay)};
      }
    }
    return {.xml = take_xml("there is no sys/ in it, and no topology file")};
  }

  NamedText open_xml() && {
    for_each_entry(path_, files_read_, [&](ArchiveReader& archive) {
      note_packing(archive);
      examine(archive);
    });
    return take_xml(cat("it holds no XML file whose root is <", root_, '>'));
  }

 private:
  void note_packing(const ArchiveReader& archive) {
    is_archive_ |= archive.is_archive();
    is_packed_ |= archive.is_packed();
  }

  [[nodiscard]] bool is_one_file() const { return !is_folder_ && !is_archive_; }

  /// A damaged file matters only if no tree turns up, so its error waits.
  void examine(ArchiveReader& archive) {
    if (archive.entry().kind != FileEntry::Kind::file) return;
    others_.push_back(archive.entry_name());
    try {
      with_contents(archive, [&](ArchiveReader& file) { read_contents(file); });
    } catch (const Error&) {
      if (!archive.is_archive()) throw;
      if (!damage_) damage_ = std::current_exception();
    }
  }

  /// A lone file is taken for XML whatever it holds, so that the XML reader says what is wrong.
  void read_contents(ArchiveReader& file) {
    std::string text(file.read());
    if (!is_one_file() && find_root_tag(decode_text(text), root_) == std::string::npos) return;
    const std::optional<std::string> rest = file.read_all(kMaxFileBytes - text.size());
    if (!rest)
      throw Error(file.entry_name(), cat("larger than the limit of ", kMaxFileBytes >> 20, " MiB"));
    add_xml({file.entry_name(), std::move(text) + *rest});
  }

  /// A file that is named as XML wins over one, such as a README, that may only quote some.
  void add_xml(NamedText file) {
    const auto is_named_xml = [](const NamedText& candidate) {
      return lower(candidate.name.substr(candidate.name.rfind('/') + 1)).find(".xml") !=
             std::string::npos;
    };
    if (xml_ && is_named_xml(*xml_) && !is_named_xml(file)) return;
    if (xml_ && !is_named_xml(*xml_) && is_named_xml(file)) xml_names_.clear();
    xml_names_.push_back(file.name);
    xml_ = std::move(file);
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    if (damage_) std::rethrow_exception(damage_);
    throw Error(name_, others_.empty() ? cause : cat(cause, "; it has ", join_some(others_, 3)));
  }

  NamedText take_xml(const std::string& if_absent) {
    if (xml_names_.size() > 1)
      throw Error(name_, cat("it holds ", xml_names_.size(), " XML files whose root is <", root_,
                             "> (", join_some(xml_names_, 3), "); name one of them"));
    if (!xml_ && !is_one_file()) refuse(if_absent);
    if (is_packed_) files_read_.add(path_, FileKind::archive);
    NamedText file = std::move(xml_).value_or(NamedText{name_, ""});
    file.text = without_line_prefixes(std::move(file.text), root_, file.name);
    return file;
  }

  std::string path_;
  std::string name_;
  std::string_view root_;
  InputFiles& files_read_;
  bool is_folder_;
  bool is_archive_ = false;
  bool is_packed_ = false;

  TreeCollector tree_;
  std::optional<NamedText> xml_;
  std::vector<std::string> xml_names_;
  std::vector<std::string> others_;  ///< Every file outside the tree, for messages.
  std::exception_ptr damage_;
};

Imported open_input(const std::string& path, InputFiles& files_read) {
  return InputSorter(path, "system", files_read).open();
}

NamedText open_xml_input(const std::string& path, std::string_view root, InputFiles& files_read) {
  return InputSorter(path, root, files_read).open_xml();
}

}  // namespace

const Importer kImporter{open_input, open_xml_input, replay_directory};

}  // namespace xtopo
