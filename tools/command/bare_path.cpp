#include "command/command_line.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "topo/device_name.hpp"

namespace xtopo::cli {
namespace {

bool names_a_file(const std::string& word) {
  std::error_code error;
  return word == "-" || std::filesystem::exists(word, error);
}

/// `paths` takes [PATH] [FROM TO], or the path last. This leaves only the ends in `words`.
std::optional<std::string> take_path_from_ends(std::vector<std::string>& words, bool has_input) {
  const bool lacks_an_end =
      words.size() == 1 ? !names_a_file(words[0]) && (has_input || DeviceName::parse(words[0]))
                        : words.size() == 2 && !has_input && names_a_file(words[0]) &&
                              !DeviceName::parse(words[0]);
  if (lacks_an_end) throw Error("usage", "a path has two ends, such as: gpu0 nic3");
  if (words.size() % 2 == 0) return {};
  const bool is_last = !names_a_file(words.front()) && names_a_file(words.back());
  const auto word = is_last ? words.end() - 1 : words.begin();
  std::string path = *word;
  words.erase(word);
  return path;
}

}  // namespace

void BarePath::add_to(CLI::App& command) {
  for (CLI::App* subcommand : command.get_subcommands({})) add_to(*subcommand);
  const bool takes_a_list =
      std::ranges::any_of(command.get_options(), [](const CLI::Option* option) {
        return option->get_positional() && option->get_items_expected_max() > 1;
      });
  if (takes_a_list || command.get_require_subcommand_min() > 0) return;
  command.add_option("PATH", paths_, "The input, as with -i. It may be several files")
      ->type_name("");
}

void BarePath::apply(const CLI::App& app, Options& options) {
  const std::optional<std::string>& input = options.source.input;
  if (app.got_subcommand("paths")) {
    if (auto path = take_path_from_ends(options.ends, input || !paths_.empty()))
      paths_.push_back(std::move(*path));
  }
  options.source.paths.insert(options.source.paths.end(), paths_.begin(), paths_.end());
}

}  // namespace xtopo::cli
