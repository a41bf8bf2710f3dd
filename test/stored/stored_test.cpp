// The files in this folder were written by released versions. They must keep opening, so they are
// never rewritten: a new format adds new ones.
#include "support/command.hpp"

namespace xtopo {
namespace {

TEST_F(Command, FilesOfRelease01StillOpen) {
  ASSERT_EQ(run("cp " XTOPO_SOURCE "/test/stored/0.1-* .").status, 0);
  const nlohmann::json shown = run("xtopo show --json -i 0.1-capture.tar.gz").json();
  EXPECT_EQ(shown["gpus"].size(), 4U);
  EXPECT_EQ(shown["gpus"][3]["rank"], 0);
  EXPECT_EQ(shown["gpus"][3]["memory"]["allocatable"], std::uint64_t{96} << 30);
  EXPECT_THAT(run("xtopo export slurm -i 0.1-capture.tar.gz").out, HasSubstr("Cores=8-15"));
  EXPECT_EQ(run("xtopo diff 0.1-capture.tar.gz 0.1-dump.xml").status, 0);
  EXPECT_EQ(run("xtopo plan --json -i 0.1-dump.xml --graph-file 0.1-graph.xml")
                .json()["graph_file"]["gb_per_s"],
            96);
}

}  // namespace
}  // namespace xtopo
