// What nearly every test needs.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "discover/discover.hpp"
#include "support/literals.hpp"
#include "support/sim_host.hpp"
#include "topo/tree.hpp"
#include "xml/topology_file.hpp"
#include "xtopo/paths.hpp"

namespace xtopo {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// How GoogleTest prints one.
std::ostream& operator<<(std::ostream& out, const Finding& finding);

/// From "NAME=value" lines, as if they were the environment.
Settings settings_of(std::initializer_list<std::string_view> lines);
Machine machine_of(const sim::Host& host, const Settings& settings = {});
/// Discovers `files`, and checks that a capture of them gives the same machine.
Machine machine_of(const MemorySource& files, const Settings& settings = {});
/// Wraps `body` in <system> and one <cpu>, which take up line 1.
Machine machine_with(const std::string& body);

/// What `xtopo check` finds on a host with these files, under an override if there is one.
Findings check(const MemorySource& files, const Settings& settings = {},
               const Machine* file = nullptr);

/// What `check` finds, which must be the same in an anonymised capture.
Findings check_and_replay(const MemorySource& files, const Settings& settings = {});
/// The ids of its warnings.
std::vector<std::string> replayed_warnings(const MemorySource& files,
                                           const Settings& settings = {});

/// The ids of the findings that are at least this severe.
std::vector<std::string> ids(const Findings& findings, Severity least = Severity::note);
/// "where: message" of each finding with this id, a line each.
std::string said(const Findings& findings, std::string_view id);
/// What `action` throws, or "no error".
std::string error_from(const std::function<void()>& action);

/// "XGMI 48"
std::string brief(const Path& path);
std::vector<std::string> nic_names(const Machine& machine);

/// For each GPU by dev, its rank or -1.
std::vector<int> ranks_of(const Machine& machine);
/// For each GPU by dev, "0000:15:00.0", with "/3" for a partition.
std::vector<std::string> identities(const Machine& machine);
/// `text` with every `from` replaced. Fails the test if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::size_t occurrences(std::string_view text, std::string_view part);

}  // namespace xtopo
