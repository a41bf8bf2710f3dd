#include "base/files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "xtopo/error.hpp"

namespace xtopo {

FileContents read_prefix(const std::string& path, std::size_t limit) {
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) return {{}, std::errc{errno}};

  FileContents contents;
  if (struct stat status{}; fstat(fileno(file.get()), &status) == 0) {
    contents.text.reserve(std::min<std::size_t>(status.st_size, limit));
  }
  std::array<char, 16384> block;  // NOLINT(*-member-init): filled before it is read.
  while (contents.text.size() < limit && std::feof(file.get()) == 0) {
    const std::size_t wanted = std::min(block.size(), limit - contents.text.size());
    const std::size_t got = std::fread(block.data(), 1, wanted, file.get());
    if (std::ferror(file.get()) != 0) return {{}, std::errc{errno}};
    contents.text.append(block.data(), got);
  }
  return contents;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  return split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
}

std::string describe(std::errc error) { return std::make_error_code(error).message(); }

std::string read_file(const std::string& path) {
  FileContents contents = read_prefix(path, kMaxFileBytes + 1);
  if (contents.error != std::errc{}) throw Error(path, describe(contents.error));
  if (contents.text.size() > kMaxFileBytes) {
    throw Error(path, cat("larger than the limit of ", kMaxFileBytes >> 20, " MiB"));
  }
  return std::move(contents.text);
}

}  // namespace xtopo
