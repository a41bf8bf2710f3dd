// Where results and diagnostics go, and how they look.
#pragma once

#include <string>
#include <string_view>

#include "input.hpp"

namespace xtopo::cli {

/// Colours text, if it is going to a terminal that wants colour.
class Style {
 public:
  static Style for_results(const Options& options);
  static Style for_diagnostics();

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string of(PathClass path_class, std::string_view text) const;
  [[nodiscard]] std::string of(Severity severity) const;

 private:
  explicit Style(bool coloured) : coloured_(coloured) {}
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;

  bool coloured_;
};

/// To the `-o` file, or standard output. Throws Error if not all of it could be written.
void write_result(const Options& options, std::string_view text);

/// Throws Error if --json was given.
void refuse_json(const Options& options, std::string_view why);

/// On standard error. A warning comes with its fix.
void print_diagnostics(const Findings& findings);
void print_diagnostics(const Input& input);

/// The settings in effect and their origins, for the end of a text result. Empty if there are none.
std::string settings_text(const Settings& settings);

/// Breaks a paragraph at spaces to fit the page. Lines after the first are indented.
std::string wrap(std::string_view text, std::size_t indent = 2);

inline constexpr std::size_t kPageWidth = 100;

}  // namespace xtopo::cli
