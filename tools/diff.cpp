// `xtopo diff`
#include "xtopo/diff.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "commands.hpp"
#include "json.hpp"
#include "topo/text.hpp"

namespace xtopo::cli {
namespace {

using Groups = std::vector<Grouping::Group>;

/// Drawn on standard error if that is a terminal, and wiped at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total)
      : total_(total), shown_(total > 2 && isatty(STDERR_FILENO) != 0) {}

  void show(std::size_t done) const {
    constexpr std::size_t kWidth = 40;
    draw(fmt::format("[{:<{}}] {}/{}", std::string(kWidth * done / total_, '#'), kWidth, done,
                     total_));
  }
  void wipe() const { draw(""); }

 private:
  void draw(std::string_view text) const {
    if (shown_) static_cast<void>(std::fputs(fmt::format("\r{}\x1b[K", text).c_str(), stderr));
  }

  std::size_t total_;
  bool shown_;
};

std::string members_text(const std::vector<std::string>& members) {
  constexpr std::size_t kListed = 8;
  return join_some(members, kListed);
}

std::string groups_text(const Groups& groups, const Style& style) {
  const Grouping::Group& usual = groups.front();
  if (groups.size() == 1)
    return fmt::format("All {} have the same structure.\n", usual.members.size());
  std::string text = usual.members.size() == 1
                         ? fmt::format("Compared with {}:\n", usual.members.front())
                         : wrap(fmt::format("{} are alike: {}", usual.members.size(),
                                            members_text(usual.members)));
  for (const Grouping::Group& group : std::span(groups).subspan(1)) {
    text += '\n' + style.bold(members_text(group.members)) + '\n';
    for (const std::string& difference : differences(usual.structure, group.structure))
      text += wrap("  " + difference, 4);
  }
  return text;
}

Json groups_json(const Groups& groups) {
  Json list = Json::array();
  for (const Grouping::Group& group : groups)
    list.push_back({{"members", group.members},
                    {"differences", differences(groups.front().structure, group.structure)}});
  return {{"groups", list}};
}

}  // namespace

int diff(Options options, std::vector<std::string> inputs) {
  if (options.input) inputs.insert(inputs.begin(), *options.input);
  if (inputs.size() < 2) throw Error("diff", "give at least two files, directories or captures");

  // One damaged file among a thousand does not stop the others being compared.
  Grouping grouping;
  std::vector<std::string> overridden;
  bool all_read = true;
  const ProgressBar progress(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    progress.show(i);
    options.input = inputs[i];
    try {
      Input input = load_input(options);
      if (input.override_file) overridden.push_back(input.name);
      grouping.add(std::move(input.name), options.gpus ? visible(input.machine) : input.machine);
    } catch (const Error& error) {
      progress.wipe();
      static_cast<void>(std::fputs(fmt::format("error: {}\n", error.what()).c_str(), stderr));
      all_read = false;
    }
  }
  progress.wipe();

  if (!overridden.empty())
    print_diagnostics(
        {{"override-applied", Severity::note, members_text(overridden),
          "compared with an override laid over it; --no-topo-file compares the machine itself",
          "nothing to do"}});
  const Groups groups = grouping.groups();
  if (groups.empty() || (groups.size() == 1 && groups.front().members.size() == 1))
    return kUnusable;
  if (options.json) {
    write_json(options, groups_json(groups));
  } else {
    write_result(options, groups_text(groups, Style::for_results(options)));
  }
  return !all_read ? kUnusable : groups.size() > 1 ? kFoundSomething : kFine;
}

}  // namespace xtopo::cli
