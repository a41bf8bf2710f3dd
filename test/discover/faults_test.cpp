// Each read of a partitioned machine goes wrong in turn, in each of several ways.
#include <set>

#include "export/host_formats.hpp"
#include "fuzz/exercise.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

/// Passes calls on, and lets `tamper` change what each read gives.
class Faulty final : public FileSource {
 public:
  using Tamper = std::function<void(const std::string& path, FileContents&)>;
  Faulty(const FileSource& files, Tamper tamper) : files_(files), tamper_(std::move(tamper)) {}

  [[nodiscard]] FileEntry entry(const std::string& path) const override {
    return files_.entry(path);
  }
  [[nodiscard]] std::vector<std::string> list(const std::string& path) const override {
    return files_.list(path);
  }
  [[nodiscard]] FileContents read(const std::string& path, std::size_t limit) const override {
    FileContents contents = files_.read(path, limit);
    tamper_(path, contents);
    return contents;
  }

 private:
  const FileSource& files_;
  Tamper tamper_;
};

std::string facts_of(const Machine& machine) {
  return write_topology(machine) + ::testing::PrintToString(node_labels(machine));
}

std::set<std::string> reads_of(const MemorySource& files) {
  std::set<std::string> paths;
  const Faulty watched(files, [&](const std::string& path, FileContents&) { paths.insert(path); });
  read_health(watched, discover(watched, {}), {});
  return paths;
}

/// What is found must be part of the truth, and what is lost must be reported.
void expect_sound(const Machine& machine, const Machine& clean, const std::string& path) {
  if (facts_of(machine) == facts_of(clean)) return;
  EXPECT_GT(machine.findings.size(), clean.findings.size()) << path;
  for (const std::string& gpu : identities(machine))
    EXPECT_THAT(identities(clean), Contains(HasSubstr(gpu))) << path;
  exercise(machine, {});
}

void inject_in_each_file(const FileContents& fault) {
  sim::Host pod = sim::mesh_node(2, 2);
  pod.fabric = "active";
  pod.nics = {{"eth0", "0000:02:00.0"}};
  sim::Host cards = sim::pcie_box();
  cards.gpus.resize(2);
  std::size_t injected = 0;
  for (const MemorySource& files : {sim::mesh_node(2, 2).files(), pod.files(), cards.files()}) {
    const Machine clean = discover(files, {});
    for (const std::string& path : reads_of(files)) {
      const Faulty faulty(files, [&](const std::string& read, FileContents& contents) {
        if (read == path) contents = fault;
      });
      const Machine machine = discover(faulty, {});
      read_health(faulty, machine, {});
      const bool may_be_empty =
          path.ends_with("/product_name") && fault.text.empty() && fault.error == std::errc{};
      if (!may_be_empty) expect_sound(machine, clean, path);
      ++injected;
    }
  }
  ::testing::Test::RecordProperty("faults", static_cast<int>(injected));
  EXPECT_GT(injected, 300U);
}

TEST(AnyOneRead, MayFail) { inject_in_each_file({"", std::errc::io_error}); }
TEST(AnyOneRead, MayBeDenied) { inject_in_each_file({"", std::errc::operation_not_permitted}); }
TEST(AnyOneRead, MayBeEmpty) { inject_in_each_file({""}); }
TEST(AnyOneRead, MayBeBinary) { inject_in_each_file({std::string("\xff\0\x1b[2J<&\"\n -1", 13)}); }
TEST(AnyOneRead, MayBeNonsense) {
  inject_in_each_file({"simd_count 99999999999999999999\n-7 0x\n"});
}

TEST(Repartitioning, AtAnyPointOfAScanGivesTheNewMachineWhole) {
  const MemorySource before = sim::mesh_node(2, 2).files();
  MemorySource after = sim::mesh_node(2, 4).files();
  after.add_file("/sys/devices/virtual/kfd/kfd/topology/generation_id", "2\n");
  int reads = 0;
  discover(Faulty(before, [&](const std::string&, FileContents&) { ++reads; }), {});

  const std::string expected = facts_of(discover(after, {}));
  for (int change_at = 1; change_at < reads; ++change_at) {
    MemorySource files = before;
    int left = change_at;
    const Machine machine = discover(Faulty(files,
                                            [&](const std::string&, FileContents&) {
                                              if (--left == 0) files = after;
                                            }),
                                     {});
    EXPECT_TRUE(facts_of(machine) == expected) << change_at;
    EXPECT_THAT(ids(machine.findings), ElementsAre("topology-changed"));
  }
  RecordProperty("faults", reads - 1);
}

TEST(Repartitioning, ThatNeverEndsIsAnError) {
  const MemorySource files = sim::mesh_node(2, 2).files();
  int generation = 0;
  const Faulty restless(files, [&](const std::string& path, FileContents& contents) {
    if (path.ends_with("generation_id")) contents.text = cat(++generation);
  });
  EXPECT_THAT(error_from([&] { discover(restless, {}); }), HasSubstr("the GPUs keep changing"));
}

}  // namespace
}  // namespace xtopo
