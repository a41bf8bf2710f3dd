#include "support/testing.hpp"

#include "capture/capture.hpp"
#include "topo/finding_ids.hpp"
#include "topo/overlay.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  return out << finding.id << " at " << finding.where << ": " << finding.message;
}

Settings settings_of(std::initializer_list<std::string_view> lines) {
  Assignments assignments;
  for (const std::string_view line : lines) {
    const std::size_t equals = line.find('=');
    assignments.push_back(
        {std::string(line.substr(0, equals)), std::string(line.substr(equals + 1)), "environment"});
  }
  return make_settings(assignments);
}

Machine machine_of(const sim::Host& host, const Settings& settings) {
  return discover(host.files(), settings);
}

Machine machine_with(const std::string& body) {
  return read_topology(
      cat(R"(<system version="2"><cpu numaid="0">)", '\n', body, "</cpu></system>"), "t.xml");
}

std::vector<std::string> ids(const Findings& findings, Severity least) {
  std::vector<std::string> found;
  for (const Finding& finding : findings) {
    if (finding.severity >= least) found.push_back(finding.id);
  }
  return found;
}

std::string said(const Findings& findings, std::string_view id) {
  std::string text;
  for (const Finding& finding : findings) {
    if (finding.id == id) text += cat(finding.where, ": ", finding.message, '\n');
  }
  return text;
}

std::string error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string brief(const Path& path) {
  return cat(to_string(path.path_class), ' ', path.bandwidth.gb_per_s);
}

std::vector<int> ranks_of(const Machine& machine) {
  std::vector<int> ranks;
  for (const Gpu& gpu : machine.gpus) ranks.push_back(number(gpu.rank.value_or(Rank{-1})));
  return ranks;
}

std::vector<std::string> identities(const Machine& machine) {
  std::vector<std::string> names;
  for (const Gpu& gpu : machine.gpus)
    names.push_back(cat(address_of(machine, gpu), gpu.partition ? cat('/', *gpu.partition) : ""));
  return names;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

Machine machine_of(const MemorySource& files, const Settings& settings) {
  Machine machine = discover(files, settings);
  EXPECT_EQ(write_topology(discover(record(files, {}).files, settings)), write_topology(machine));
  return machine;
}

std::vector<std::string> nic_names(const Machine& machine) {
  std::vector<std::string> names;
  for (const Nic& nic : machine.nics) names.push_back(nic.name.value_or(""));
  return names;
}

Findings check(const MemorySource& files, const Settings& settings, const Machine* file) {
  Survey host{.settings = settings,
              .machine = discover(files, settings),
              .files = std::make_shared<MemorySource>(files)};
  if (file != nullptr) {
    host.override_file = {"", *file, host.machine};
    host.machine = overlay(host.machine, *file);
  }
  Findings findings = judge(make_job(std::move(host)), {.always_rate = false}).findings;
  EXPECT_THAT(findings, Each(::testing::Truly(fits_its_kind)));
  return findings;
}

Findings check_and_replay(const MemorySource& files, const Settings& settings) {
  Findings findings = check(files, settings);
  Capture capture = record(files, {});
  anonymise(capture);
  const Findings replayed = check(unpack(pack(std::move(capture)), "c").files, settings);
  EXPECT_EQ(ids(replayed), ids(findings));
  EXPECT_EQ(ids(replayed, Severity::warning), ids(findings, Severity::warning));
  return findings;
}

std::vector<std::string> replayed_warnings(const MemorySource& files, const Settings& settings) {
  return ids(check_and_replay(files, settings), Severity::warning);
}

}  // namespace xtopo
