#include "support/command.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/files.hpp"
#include "capture/archive.hpp"
#include "support/in_memory.hpp"

namespace xtopo {

namespace fs = std::filesystem;

void Command::SetUp() {
  directory_ = fs::temp_directory_path() / "xtopo-test-XXXXXX";
  ASSERT_NE(mkdtemp(directory_.data()), nullptr);
}

void Command::TearDown() { fs::remove_all(directory_); }

Outcome Command::run(const std::string& line) const {
  write(".line", line);
  const std::string script = cat("cd '", directory_,
                                 "' && env -i HOME=\"$PWD\" PATH='" XTOPO_BIN
                                 "':\"$PATH\" "
                                 "FAKE_HIP='" XTOPO_FAKE_HIP "' SAMPLES='" XTOPO_SOURCE
                                 "/topo_files' CORPUS='" XTOPO_CORPUS "' FAKE_HIP='" XTOPO_FAKE_HIP
                                 "' "
                                 "bash .line </dev/null >.out 2>.err");
  const int status = std::system(script.c_str());  // NOLINT(*-mt-unsafe, *-command-processor)
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

void Command::write(const std::string& name, std::string_view text) const {
  std::ofstream(here(name), std::ios::binary) << text;
}

std::string Command::read(const std::string& name) const { return read_file(here(name)); }

void Command::lay_out(const std::string& name, const MemorySource& files) const {
  sim::write_tree(files, here(name));
}

void Corpus::SetUp() {
  Command::SetUp();
  if (!fs::is_directory(XTOPO_CORPUS)) GTEST_SKIP() << "no corpus at " XTOPO_CORPUS;
}

std::string Corpus::path(std::string_view name) { return cat(XTOPO_CORPUS "/", name); }

Machine Corpus::load(std::string_view name) {
  const std::string bytes = read_file(path(name));
  const std::optional<MemorySource> files = read_archive(bytes, std::string(name));
  return files ? discover(*files, {}) : read_topology(bytes, std::string(name));
}

}  // namespace xtopo
