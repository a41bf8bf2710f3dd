// hwloc trusts what it reads: damaged data can make it abort, loop or fill memory. So it reads
// other people's in a child process, which sends back only the answer.
#include "cores.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <functional>

#include "json.hpp"

namespace xtopo::cli {
namespace {

/// Empty if the child throws, crashes or runs past its limits.
std::optional<std::string> ask_child(const std::function<std::string()>& question) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return {};
  const pid_t child = fork();
  if (child == 0) {
    constexpr unsigned kSeconds = 5;
    constexpr rlimit kNoCoreDump{0, 0};
    alarm(kSeconds);
    setrlimit(RLIMIT_CORE, &kNoCoreDump);
    close(STDERR_FILENO);
    try {
      const std::string answer = question();
      _exit(write(ends[1], answer.data(), answer.size()) == std::ssize(answer) ? 0 : 1);
    } catch (...) {
      _exit(1);
    }
  }
  close(ends[1]);
  std::string answer;
  std::array<char, 4096> block{};
  for (ssize_t got = 0; (got = read(ends[0], block.data(), block.size())) > 0;)
    answer.append(block.data(), got);
  close(ends[0]);
  int status = 1;
  if (child > 0) waitpid(child, &status, 0);
  return status == 0 ? std::optional(answer) : std::nullopt;
}

}  // namespace

std::optional<std::string> hwloc_view(const Input& input) {
  if (!input.hwloc_root) return input.context.hwloc_xml;
  return ask_child([&] {
    if (!input.hwloc_root->empty()) {
      // NOLINTBEGIN(*-mt-unsafe): hwloc can be re-rooted in no other way.
      setenv("HWLOC_FSROOT", input.hwloc_root->c_str(), 1);
      setenv("HWLOC_COMPONENTS", "linux,stop", 1);
      // NOLINTEND(*-mt-unsafe)
    }
    return hwloc_xml();
  });
}

CpuLayout cpu_layout_of(const Input& input) {
  const std::optional<std::string> xml = hwloc_view(input);
  if (!xml) return {};
  const std::optional<std::string> answer = ask_child([&] {
    const CpuLayout layout = cpu_layout(*xml);
    return Json::array({layout.cores, layout.packages}).dump();
  });
  if (!answer) {
    print_diagnostics(
        {{"unusable-file", Severity::note, input.name,
          "hwloc cannot load its CPU data, so cores are unknown", "make the capture again"}});
    return {};
  }
  const Json layout = Json::parse(*answer);
  return {layout.at(0), layout.at(1)};
}

}  // namespace xtopo::cli
