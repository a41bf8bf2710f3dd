// Finds the HIP runtime and the RCCL that the user's jobs would use.
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.hpp"
#include "input/load_host.hpp"
#include "io/child_process.hpp"
#include "topo/finding_ids.hpp"
#include "topo/rccl_release.hpp"
#include "xtopo/error.hpp"

namespace xtopo {
namespace {

namespace fs = std::filesystem;

constexpr int kSecondsToAnswer = 10;

/// The paths in `folder` whose names start with `prefix`, the highest version first.
std::vector<std::string> newest_first(const fs::path& folder, std::string_view prefix) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    if (at->path().filename().string().starts_with(prefix)) paths.push_back(at->path());
  }
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) > 0;
  });
  return paths;
}

std::string variable(const char* name) {
  // NOLINTNEXTLINE(*-mt-unsafe): no other thread changes the environment.
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The newest runtime of each place that has one, in the order to try them.
std::vector<std::string> installed_runtimes(const Settings& settings) {
  std::vector<std::string> folders;
  const auto add_root = [&](const std::string& root) {
    if (!root.empty()) folders.insert(folders.end(), {root + "/lib", root + "/lib64"});
  };
  add_root(settings.rocm_path.value_or(""));
  const std::string search_path = variable("LD_LIBRARY_PATH");
  for (const std::string_view folder : split(search_path, ':')) folders.emplace_back(folder);
  add_root(variable("CONDA_PREFIX"));
  add_root("/opt/rocm");
  std::ranges::for_each(newest_first("/opt", "rocm-"), add_root);

  std::vector<std::string> libraries;
  std::set<fs::path> seen;
  for (const std::string& folder : folders) {
    const std::vector<std::string> found = newest_first(folder, "libamdhip64.so");
    std::error_code error;
    if (!found.empty() && seen.insert(fs::weakly_canonical(found.front(), error)).second)
      libraries.push_back(found.front());
  }
  return libraries;
}

struct FoundRccl {
  std::string library;
  std::string rocm;  ///< Such as "7.12", or empty.
};

/// The first two numbers after `mark` in the newest of a folder's entries that start with `prefix`.
std::string version_in_name(const fs::path& folder, std::string_view prefix,
                            std::string_view mark) {
  for (const std::string& path : newest_first(folder, prefix)) {
    const std::string name = fs::path(path).filename();
    if (!contains(name, mark)) continue;
    const auto numbers = split(std::string_view(name).substr(name.find(mark) + mark.size()), '.');
    if (numbers.size() > 1) return cat(numbers[0], '.', numbers[1]);
  }
  return "";
}

/// A PyTorch or TheRock wheel loads the RCCL that it bundles, whatever else is installed.
std::optional<FoundRccl> bundled_rccl() {
  // An active environment hides the packages of the user and of the system.
  std::vector<std::string> prefixes{variable("VIRTUAL_ENV")};
  if (prefixes.front().empty()) prefixes = {variable("CONDA_PREFIX")};
  if (prefixes.front().empty()) prefixes = {variable("HOME") + "/.local", "/usr/local"};
  for (const std::string& prefix : prefixes) {
    for (const fs::path python : newest_first(prefix + "/lib", "python3")) {
      for (const fs::path& packages : {python / "site-packages", python / "dist-packages"}) {
        for (const std::string& library : newest_first(packages / "torch/lib", "librccl.so"))
          return FoundRccl{library, version_in_name(packages, "torch-", "+rocm")};
        for (const fs::path wheel : newest_first(packages, "_rocm_sdk_libraries")) {
          for (const std::string& library : newest_first(wheel / "lib", "librccl.so"))
            return FoundRccl{library, version_in_name(packages, "rocm_sdk_core-", "-")};
        }
      }
    }
  }
  return {};
}

/// The RCCL beside the runtime that answered, or else beside the first that is installed.
FoundRccl system_rccl(const std::optional<HipReport>& hip, const Settings& settings) {
  constexpr const char* kName = "librccl.so.1";
  const std::vector<std::string> runtimes =
      hip ? std::vector{hip->library} : installed_runtimes(settings);
  const fs::path folder = runtimes.empty() ? "" : fs::path(runtimes.front()).parent_path();
  // The file of a release ends in that of its ROCm: 70200 is 7.2.0.
  const std::vector<std::string> files = newest_first(folder, "librccl.so.1.0.");
  const int in_name =
      files.empty() ? 0 : parse_integer<int>(split(files.front(), '.').back()).value_or(0);
  const int rocm = hip ? hip->release : in_name / 100;
  std::error_code error;
  return {fs::exists(folder / kName, error) ? (folder / kName).string() : kName,
          rocm == 0 ? "" : cat(rocm / 100, '.', rocm % 100)};
}

/// Asks the first of `names` that loads. Throws Error, citing `origin`, if none does.
HipReport query_in_child(const std::vector<std::string>& names, std::string_view origin) {
  // The answer is "!" and a message, or a line for each field of the report.
  const std::optional<std::string> answer = run_in_child(kSecondsToAnswer, [&] {
    std::string failure;
    for (const std::string& name : names) {
      try {
        HipReport report = query_hip(name);
        report.bus_ids.insert(report.bus_ids.begin(),
                              {cat(report.status), cat(report.release), printable(report.library)});
        return join(report.bus_ids, "\n");
      } catch (const Error& error) {
        failure = error.what();
      }
    }
    return '!' + failure;
  });
  if (!answer) return {HipReport::kNoAnswer, {}, 0, names.size() == 1 ? names.front() : ""};
  if (answer->starts_with('!')) throw Error(origin, answer->substr(1));
  const std::vector<std::string_view> lines = split(*answer, '\n');
  return {parse_integer<int>(lines.at(0)).value(),
          {lines.begin() + 3, lines.end()},
          parse_integer<int>(lines.at(1)).value(),
          std::string(lines.at(2))};
}

}  // namespace

std::optional<HipReport> find_and_query_hip(const Settings& settings, Findings& findings) {
  if (settings.hip_library)
    return query_in_child({*settings.hip_library}, cite(settings, "XTOPO_HIP_LIBRARY"));
  for (const std::string& library : installed_runtimes(settings)) {
    try {
      return query_in_child({library}, library);
    } catch (const Error& error) {
      findings.push_back({"hip-unloadable", Severity::note, "HIP",
                          cat("a runtime was passed over: ", error.what()),
                          "put the libraries that it needs on LD_LIBRARY_PATH"});
    }
  }
  try {
    return query_in_child(
        {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"}, "HIP");
  } catch (const Error&) {
    return {};  // The system has no runtime, which xtopo does not need.
  }
}

std::optional<Assignment> installed_rccl(const std::optional<HipReport>& hip,
                                         const Settings& settings) {
  const std::optional<FoundRccl> bundled = settings.hip_library ? std::nullopt : bundled_rccl();
  const FoundRccl rccl = bundled ? *bundled : system_rccl(hip, settings);
  const std::optional<std::string> version = run_in_child(kSecondsToAnswer, [&] {
    void* const library = dlopen(rccl.library.c_str(), RTLD_LAZY);
    void* const get_version = library != nullptr ? dlsym(library, "ncclGetVersion") : nullptr;
    RcclRelease release;
    if (get_version != nullptr) reinterpret_cast<int (*)(int*)>(get_version)(&release.version);
    return to_string(release);
  });
  return release_setting(version.value_or(""), rccl.rocm,
                         bundled ? "the RCCL of a Python wheel" : "the installed RCCL");
}

}  // namespace xtopo
