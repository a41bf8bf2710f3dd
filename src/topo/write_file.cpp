// The new text goes to a file beside the old one, which is then renamed over it.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>

#include "topo/files.hpp"
#include "topo/text.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {
namespace {

/// Writes and closes. Returns errno, or 0.
int fill(int descriptor, std::string_view text, bool durable) {
  int error = 0;
  while (!text.empty() && error == 0) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) text.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (error == 0 && durable && fsync(descriptor) != 0) error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  return error;
}

int write_in_place(const std::string& path, std::string_view text) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  return descriptor < 0 ? errno : fill(descriptor, text, false);
}

int replace(const std::string& path, std::string_view text, const struct stat* old) {
  if (old != nullptr && access(path.c_str(), W_OK) != 0) return errno;
  const std::string draft =
      std::filesystem::path(path).replace_filename(".xtopo-" + hex(std::random_device()()));
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  if (old != nullptr) fchmod(descriptor, old->st_mode & 0777);
  int error = fill(descriptor, text, true);
  if (error == 0 && rename(draft.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(draft.c_str());
  return error;
}

}  // namespace

void write_file(const std::string& path, std::string_view text) {
  struct stat old{};
  int error = 0;
  if (stat(path.c_str(), &old) != 0) {
    error = replace(path, text, nullptr);
  } else if (!S_ISREG(old.st_mode) || path.starts_with("/dev/std") ||
             path.starts_with("/dev/fd/")) {
    error =
        write_in_place(path, text);  // A pipe, a terminal, or a stream that the caller holds open.
  } else {
    std::error_code unresolved;
    const std::string target = std::filesystem::canonical(path, unresolved);
    error = unresolved ? unresolved.value() : replace(target, text, &old);
  }
  if (error != 0) throw Error(path, "cannot be written: " + describe(std::errc{error}));
}

Findings write_dump(const std::string& path, std::string_view text,
                    std::initializer_list<std::optional<std::string>> inputs) {
  for (const std::optional<std::string>& input : inputs) {
    if (std::error_code error;
        input && std::filesystem::equivalent(*input == "-" ? "/dev/stdin" : *input, path, error)) {
      return {{"dump-skipped", Severity::note, printable(path),
               "this is an input too, so no dump is written over it", "nothing to do"}};
    }
  }
  write_file(path, text);
  return {};
}

}  // namespace xtopo
