// Every command and the library give one job the same rating and the same findings.
#include <set>
#include "support/command.hpp"
#include "support/sim_faults.hpp"
#include "support/sim_job.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {
namespace {

class FrontEnds : public Command, public ::testing::WithParamInterface<int> {};

std::vector<std::string> messages_in(const nlohmann::json& findings) {
  std::vector<std::string> lines;
  for (const auto& finding : findings)
    lines.push_back(cat(finding["severity"].get<std::string>(), ' ',
                        finding["id"].get<std::string>(), ' ',
                        finding["message"].get<std::string>()));
  return lines;
}

TEST_P(FrontEnds, AgreeOnARandomMachine) {
  const int seed = GetParam();
  std::mt19937 random(seed);
  sim::Host host = seed % 4 == 0   ? sim::mi250x_node()
                   : seed % 4 == 1 ? sim::mesh_node(4, 2)
                                   : sim::mesh_node(3 + seed % 6);
  for (int faults = seed % 3; faults > 0; --faults) sim::add_random_fault(host, random);
  lay_out("host", host.files());
  const int gpus = static_cast<int>(host.gpus.size()) * host.gpus.front().partitions;
  const int used = seed % 5 == 2 ? 2 : gpus;
  const std::string filter = seed % 4 == 3 ? "^mlx5_1" : "mlx5";

  for (const int hosts : {1, 2, 3, 5}) {
    SCOPED_TRACE(cat(hosts, " hosts"));
    sim::Processes processes;
    for (int i = 0; i < hosts; ++i) sim::add_host(processes, host, used);
    for (sim::Process& process : processes)
      process.options.settings = {{"NCCL_IB_HCA", filter, ""}};
    const Communicator library = sim::launch(processes).front().job.value();
    const double rating = library.summary().rings.gb_per_s;
    const Findings findings = library.diagnose();
    std::vector<std::string> messages;
    for (const Finding& finding : findings)
      messages.push_back(cat(finding.severity, ' ', finding.id, ' ', finding.message));

    const auto ask = [&](const std::string& command) {
      return run(
          cat("NCCL_IB_HCA=", filter, " xtopo ", command, " -i host --json --gpus 0-", used - 1));
    };
    const nlohmann::json checked = ask(cat("check --hosts ", hosts)).json();
    EXPECT_EQ(checked["verdict"]["rings"][0]["gb_per_s"], rating);
    EXPECT_EQ(messages_in(checked["findings"]), messages);

    const nlohmann::json cluster = ask(cat("cluster --nodes 'n[1-", hosts, "]'")).json();
    EXPECT_EQ(cluster["gb_per_s"], rating);
    EXPECT_EQ(messages_in(cluster["hosts"][0]["findings"]), messages);

    const Outcome plan = ask(cat("plan --hosts ", hosts));
    EXPECT_EQ(plan.json()["rings"]["gb_per_s"], rating);
    const Outcome predicted = ask(cat("predict all_reduce --sizes 1G --hosts ", hosts));
    // The library runs xtopo's rings, and the command's main figures may be for stock RCCL's.
    EXPECT_EQ(predicted.json()["rows"][0]["xtopo_busbw_gb_per_s"],
              library.predictor().predict(Collective::all_reduce, 1 << 30).value().busbw.gb_per_s);
    for (const Outcome& outcome : {plan, predicted}) {
      std::size_t warnings = 0;
      for (const Finding& finding : findings) {
        if (finding.severity == Severity::note) continue;
        EXPECT_THAT(outcome.err, HasSubstr(finding.message));
        ++warnings;
      }
      EXPECT_EQ(occurrences(outcome.err, "warning: "), warnings);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, FrontEnds, ::testing::Range(0, 12));

/// A job of faulty hosts, as directories whose names are shuffled. Odd seeds have trays of a pod.
class FleetFrontEnds : public FrontEnds {
 protected:
  void SetUp() override {
    Command::SetUp();
    std::mt19937 random(GetParam());
    std::vector<std::string> names = {"alder", "birch", "cedar", "elm", "fir"};
    std::ranges::shuffle(names, random);
    names.resize(2 + GetParam() % 3);
    for (const std::string& name : names) {
      sim::Host host = GetParam() % 2 == 1 ? sim::mi455x_tray() : sim::mesh_node(4);
      host.name = name;
      if (name != names.front()) sim::add_random_fault(host, random);
      lay_out("fleet/" + name, host.files());
      sim::add_host(processes_, host);
      surveys_.emplace_back(survey({.input = here("fleet/" + name)})).name = name;
    }
  }

  sim::Processes processes_;
  std::vector<Survey> surveys_;
};

/// The hops of one ring of `plan --json`, as a picture's tooltips give them.
std::vector<std::string> hops_of(const nlohmann::json& ring, int number) {
  const auto name = [](const nlohmann::json& host, const char* kind, const nlohmann::json& dev) {
    return cat(host.is_null() ? "" : cat("host", host.get<int>(), ':'), kind, dev.get<int>());
  };
  std::vector<std::string> stops;
  for (std::size_t i = 0; i < ring["gpus"].size(); ++i)
    stops.push_back(
        name(ring.contains("gpu_hosts") ? ring["gpu_hosts"][i] : nullptr, "gpu", ring["gpus"][i]));
  if (ring["entry_nic"].is_null()) {
    stops.push_back(stops.front());
  } else {
    stops.insert(stops.begin(),
                 name(ring.value("entry_host", nlohmann::json()), "nic", ring["entry_nic"]));
    stops.push_back(name(ring.value("exit_host", nlohmann::json()), "nic", ring["exit_nic"]));
  }
  std::vector<std::string> hops;
  for (std::size_t i = 1; i < stops.size(); ++i)
    hops.push_back(cat("ring ", number, ": ", stops[i - 1], " to ", stops[i], '"'));
  return hops;
}

void expect_picture_of_plan(const Outcome& picture, const nlohmann::json& plan, int number) {
  const std::vector<std::string> hops = hops_of(plan["rings"]["list"][number], number);
  for (const std::string& hop : hops) EXPECT_THAT(picture.out, HasSubstr(hop)) << picture.err;
  EXPECT_EQ(occurrences(picture.out, "tooltip=\"ring "), hops.size());
}

TEST_P(FleetFrontEnds, AgreeOnUnlikeHostsUnderAnyNames) {
  const Communicator library = sim::launch(processes_).front().job.value();
  const double rating = library.summary().rings.gb_per_s;
  const double time = library.predictor().predict(Collective::all_reduce, 1 << 30).value().time_us;

  const Job job = make_job(surveys_);
  const PlannedJob planned = plan_job(job);
  EXPECT_DOUBLE_EQ(planned.rating.bandwidth.gb_per_s, rating);
  EXPECT_DOUBLE_EQ(Predictor(planned).predict(Collective::all_reduce, 1 << 30).value().time_us,
                   time);
  const Diagnosis diagnosis = judge(job, {.hosts = job.size()});
  EXPECT_DOUBLE_EQ(diagnosis.deliveries.front().now.gb_per_s, rating);
  std::multiset<std::string> faults;
  for (const Finding& finding : diagnosis.findings) {
    for (const std::string& host : finding.hosts) faults.insert(cat(host, ' ', finding.id));
  }
  EXPECT_THAT(faults, Not(IsEmpty()));

  const auto faults_in = [](const nlohmann::json& findings, std::multiset<std::string>& found) {
    for (const nlohmann::json& finding : findings) {
      for (const nlohmann::json& host : finding["hosts"])
        found.insert(cat(host.get<std::string>(), ' ', finding["id"].get<std::string>()));
    }
  };
  const nlohmann::json checked = run(cat("xtopo check fleet --json --hosts ", job.size())).json();
  EXPECT_DOUBLE_EQ(checked["verdict"]["rings"][0]["gb_per_s"].get<double>(), rating);
  std::multiset<std::string> in_check;
  faults_in(checked["findings"], in_check);
  EXPECT_EQ(in_check, faults);

  const nlohmann::json cluster = run("xtopo cluster fleet --json").json();
  EXPECT_DOUBLE_EQ(cluster["gb_per_s"].get<double>(), rating);
  std::multiset<std::string> in_cluster;
  faults_in(cluster["findings"], in_cluster);
  for (const nlohmann::json& host : cluster["hosts"]) faults_in(host["findings"], in_cluster);
  EXPECT_EQ(in_cluster, faults);

  const nlohmann::json plan = run("xtopo plan fleet --json").json();
  EXPECT_DOUBLE_EQ(plan["rings"]["gb_per_s"].get<double>(), rating);
  expect_picture_of_plan(run("xtopo draw fleet --ring 0"), plan, 0);
  EXPECT_DOUBLE_EQ(run("xtopo predict all_reduce fleet --sizes 1G --json")
                       .json()["rows"][0]["time_us"]
                       .get<double>(),
                   time);
}

INSTANTIATE_TEST_SUITE_P(Seeds, FleetFrontEnds, ::testing::Range(0, 8));

TEST_F(Command, FrontEndsAgreeOnPodsOfLikeTrays) {
  const Survey tray = survey({.input = XTOPO_SOURCE "/topo_files/mi455x-tray.xml"});
  for (const int hosts : {2, 19}) {
    const auto ask = [&](const std::string& command) {
      return run(cat("xtopo ", command, " $SAMPLES/mi455x-tray.xml --hosts ", hosts));
    };
    const double rating = plan_job(make_job(tray, hosts)).rating.bandwidth.gb_per_s;
    EXPECT_EQ(rating == 1800, hosts == 2);
    const nlohmann::json plan = ask("plan --json").json();
    EXPECT_EQ(plan["rings"]["gb_per_s"], rating);
    EXPECT_EQ(ask("check --json").json()["verdict"]["rings"][0]["gb_per_s"], rating);
    expect_picture_of_plan(ask("draw --ring 0"), plan, 0);
  }
  EXPECT_THAT(error_from([&] { make_plan(Paths(tray.machine, tray.settings, {.hosts = 2})); }),
              HasSubstr("plan_job(make_job("));
}

TEST_F(Command, FrontEndsAgreeOnALogWhicheverHostIsFaulty) {
  ASSERT_EQ(run("sh $SAMPLES/../test/logs/mesh.sh >good.log").status, 0);
  for (const std::string fault :
       {"(cat good.log; echo 'beta:100:1 [0] NCCL INFO NCCL_P2P_LEVEL set by environment to LOC')",
        R"(sed '/^beta.*NET\/1 (/s/NET\[25.0\]/NET[6.25]/' good.log)",
        "grep -v '^beta.*XGMI' good.log"}) {
    std::set<std::pair<double, double>> figures;
    for (const std::string name : {"aaa", "zzz"}) {
      SCOPED_TRACE(cat(fault, " on ", name));
      ASSERT_EQ(run(cat(fault, " | sed s/^beta/", name, "/ >job.log")).status, 0);
      const nlohmann::json cluster = run("xtopo cluster job.log --json").json();
      const double rating = cluster["gb_per_s"];
      EXPECT_LT(rating, 90);
      EXPECT_EQ(cluster["limited_by"], nlohmann::json::array({name}));

      const nlohmann::json checked = run("xtopo check job.log --json").json();
      EXPECT_EQ(checked["verdict"]["healthy"], false);
      EXPECT_EQ(checked["verdict"]["rings"].back()["gb_per_s"], rating);
      EXPECT_EQ(checked["verdict"]["rings"].back()["should_gb_per_s"], 100);
      EXPECT_EQ(checked["findings"][0]["hosts"], nlohmann::json::array({name}));

      const nlohmann::json plan = run("xtopo plan job.log --json").json();
      EXPECT_EQ(plan["rings"]["gb_per_s"], rating);
      EXPECT_EQ(plan["slowest_host"], name);
      expect_picture_of_plan(run("xtopo draw job.log --ring 0"), plan, 0);

      const Outcome predicted = run("xtopo predict all_reduce job.log --sizes 8G --json");
      const double busbw = predicted.json()["rows"][0]["busbw_gb_per_s"];
      EXPECT_THAT(predicted.err, HasSubstr("on " + name));
      figures.emplace(rating, busbw);
    }
    EXPECT_THAT(figures, ::testing::SizeIs(1));
  }
}

}  // namespace
}  // namespace xtopo
