// Runs the built command as a user would, in a directory of its own and with a clean environment.
#pragma once

#include <nlohmann/json.hpp>

#include "support/testing.hpp"

namespace xtopo {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

class Command : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// A shell line, in which `xtopo` is the command and $SAMPLES is topo_files/.
  [[nodiscard]] Outcome run(const std::string& line) const;
  /// The path of a file in that directory.
  [[nodiscard]] std::string here(const std::string& name) const { return directory_ + '/' + name; }
  void write(const std::string& name, std::string_view text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// Writes a tree to disk, below `name`.
  void lay_out(const std::string& name, const MemorySource& files) const;

 private:
  std::string directory_;
};

/// The same, with $CORPUS as well. Skips if there is no corpus.
class Corpus : public Command {
 protected:
  void SetUp() override;
  static std::string path(std::string_view name);
  /// From a topology file or an archive.
  static Machine load(std::string_view name);
};

}  // namespace xtopo
