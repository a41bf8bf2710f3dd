// A regular file is replaced by writing a draft beside it and renaming the draft over it, so that
// readers see the old contents or the new, and never a part.
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <random>

#include "base/files.hpp"
#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

namespace fs = std::filesystem;

/// Throws errno as std::system_error if a system call failed.
void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// Delays this thread's signals while it exists, so that none ends the process half way through a
/// step that would leave a stray or damaged file.
class SignalBlock {
 public:
  SignalBlock() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalBlock(const SignalBlock&) = delete;
  SignalBlock& operator=(const SignalBlock&) = delete;
  ~SignalBlock() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// A link in /proc stands for an open descriptor. Its text is not a path to follow.
bool is_in_proc(const fs::path& path) {
  struct statfs filesystem{};
  return statfs(path.parent_path().c_str(), &filesystem) == 0 &&
         filesystem.f_type == PROC_SUPER_MAGIC;
}

/// Where the symbolic links at the end of `path` lead, even if nothing is there yet.
fs::path link_target(fs::path path) {
  constexpr int kMostLinks = 40;  // As in Linux.
  for (int links = 0; fs::is_symlink(path) && !is_in_proc(path); ++links) {
    if (links == kMostLinks) throw std::system_error(ELOOP, std::generic_category());
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

void append_to(const fs::path& path, std::string_view text) {
  // Opening one of our own descriptors again would not move the position that the shell shares.
  const std::optional<int> own = parse_integer<int>(path.filename().string());
  const bool is_own =
      own && is_in_proc(path) && fs::equivalent(path.parent_path(), "/proc/self/fd");
  const Descriptor file(is_own ? fcntl(*own, F_DUPFD_CLOEXEC, 0)
                               : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  require(file.is_open() && file.write_all(text));
}

/// For a file that a draft cannot stand in for. The space is reserved first, so that a full disk
/// leaves the old contents.
void overwrite(const fs::path& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  require(file.is_open());
  const SignalBlock block;
  require(text.empty() || fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, std::ssize(text)) == 0 ||
          errno == EOPNOTSUPP);
  require(file.write_all(text) && ftruncate(file.get(), std::ssize(text)) == 0 &&
          fsync(file.get()) == 0);
}

/// Returns false, having changed nothing, if the draft may not be given the old file's owner.
bool replace(const fs::path& path, std::string_view text, const struct stat* old) {
  const fs::path draft = path.parent_path() / (".xtopo-" + bare_hex(std::random_device()()));
  const SignalBlock block;
  // A file with no name disappears even after SIGKILL. Network file systems have no such files.
  Descriptor file(open(path.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  const std::string unnamed = cat("/proc/self/fd/", file.get());
  const bool is_unnamed = access(unnamed.c_str(), F_OK) == 0;
  if (!is_unnamed)
    file = Descriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  require(file.is_open());

  const bool has_owner = old == nullptr || fchown(file.get(), old->st_uid, old->st_gid) == 0;
  const bool replaced =
      has_owner && (old == nullptr || fchmod(file.get(), old->st_mode & ALLPERMS) == 0) &&
      file.write_all(text) && fsync(file.get()) == 0 &&
      (!is_unnamed ||
       linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0) &&
      rename(draft.c_str(), path.c_str()) == 0;
  if (replaced) return true;
  const int cause = errno;
  unlink(draft.c_str());
  // EBUSY: the file is a mount point, as it is when it is bound into a container.
  if (!has_owner || cause == EBUSY) return false;
  throw std::system_error(cause, std::generic_category());
}

void write_regular_file(const fs::path& path, std::string_view text, const struct stat* old) {
  // Writing past this limit would raise SIGXFSZ, which ends a process by default.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && text.size() > limit.rlim_cur)
    throw std::system_error(EFBIG, std::generic_category());
  require(old == nullptr || access(path.c_str(), W_OK) == 0);
  const bool must_stay =
      old != nullptr && (access(path.parent_path().c_str(), W_OK) != 0 ||
                         getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0);
  if (must_stay || !replace(path, text, old)) overwrite(path, text);
}

}  // namespace

void write_file(const std::string& path, std::string_view text) try {
  const fs::path target = link_target(fs::absolute(path));
  struct stat old{};
  const bool exists = lstat(target.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    append_to(target, text);
  } else {
    write_regular_file(target, text, exists ? &old : nullptr);
  }
} catch (const std::system_error& error) {
  throw Error(path, "cannot be written: " + error.code().message());
}

}  // namespace xtopo
