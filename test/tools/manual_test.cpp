// Holds the manual to the code.
#include "support/command.hpp"

namespace xtopo {
namespace {

std::string page(const std::string& name) { return read_file(XTOPO_SOURCE "/" + name); }

TEST_F(Command, TheManualsCommandsOnSampleFilesRun) {
  ASSERT_EQ(run("ln -s $SAMPLES topo_files").status, 0);
  const bool can_draw = run("command -v dot").status == 0;
  int tried = 0;
  for (const char* name : {"README.md", "docs/command.md", "docs/checks.md"}) {
    const std::string text = page(name);
    for (const std::string_view line : split(text, '\n')) {
      const bool on_samples =
          line.starts_with("xtopo ") && line.find("topo_files/") != std::string::npos;
      if (!(on_samples || line.starts_with("printf ")) ||
          (line.starts_with("xtopo draw") && !can_draw))
        continue;
      const Outcome outcome = run(std::string(line));
      EXPECT_EQ(outcome.status, line.starts_with("xtopo diff") ? 1 : 0) << line << '\n'
                                                                        << outcome.err;
      ++tried;
    }
  }
  EXPECT_GT(tried, 10);
}

TEST(Manual, HoldsTheFirstProgramAsItIs) {
  EXPECT_THAT(page("docs/library.md"), HasSubstr(page("examples/one_rank.c")));
}

TEST_F(Command, TheManualListsEveryFindingAndSetting) {
  const auto expect_listed = [&](const std::string& search, const std::string& name) {
    const std::string found =
        run("cd $SAMPLES/..; " + search + R"( | tr '\0' '\n' | cut -d'"' -f2 | sort -u)").out;
    EXPECT_GT(words(found).size(), 30U);
    const std::string text = page(name);
    for (const std::string_view word : words(found))
      EXPECT_NE(text.find(cat('`', word, '`')), std::string::npos) << word;
  };
  expect_listed(R"(grep -rzohP '"[a-z]+(-[a-z]+)+"(?=,\s+(\w+ \? )?Severity)' src tools)",
                "docs/checks.md");
  expect_listed(R"(grep -oP '\{"[A-Z_0-9]+"' src/topo/settings.cpp)", "docs/settings.md");
}

}  // namespace
}  // namespace xtopo
