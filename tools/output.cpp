#include "output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace xtopo::cli {
namespace {

bool wants_colour(int descriptor) {
  // NOLINTBEGIN(*-mt-unsafe): the command has one thread.
  const char* const terminal = std::getenv("TERM");
  const char* const no_colour = std::getenv("NO_COLOR");
  // NOLINTEND(*-mt-unsafe)
  return isatty(descriptor) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

Style Style::for_results(const Options& options) {
  return Style(!options.output && wants_colour(STDOUT_FILENO));
}
Style Style::for_diagnostics() { return Style(wants_colour(STDERR_FILENO)); }

std::string Style::paint(std::string_view code, std::string_view text) const {
  return coloured_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string Style::of(PathClass path_class, std::string_view text) const {
  if (path_class <= PathClass::xgmi) return paint("32", text);
  if (path_class < PathClass::phb) return paint("36", text);
  return paint(path_class <= PathClass::sys ? "33" : "31", text);
}

std::string Style::of(Severity severity) const {
  return paint(severity == Severity::note      ? "36"
               : severity == Severity::warning ? "1;33"
                                               : "1;31",
               to_string(severity));
}

void write_result(const Options& options, std::string_view text) {
  if (options.output && *options.output != "-") {
    write_file(*options.output, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    throw Error("standard output", std::generic_category().message(errno));
  }
}

void refuse_json(const Options& options, std::string_view why) {
  if (options.json) throw Error("--json", why);
}

void print_diagnostics(const Findings& findings) {
  const Style style = Style::for_diagnostics();
  for (const Finding& finding : findings) {
    std::string line =
        fmt::format("{}: {}: {}\n", style.of(finding.severity), finding.where, finding.message);
    if (finding.severity != Severity::note) line += fmt::format("  fix: {}\n", finding.fix);
    static_cast<void>(std::fputs(line.c_str(), stderr));
  }
}

void print_diagnostics(const Input& input) {
  print_diagnostics(input.settings.findings);
  print_diagnostics(input.machine.findings);
}

std::string settings_text(const Settings& settings) {
  if (settings.in_effect.empty()) return "";
  std::string text = "\nSettings\n";
  for (const Assignment& given : settings.in_effect)
    text += fmt::format("  {}\n", cite(settings, given.name));
  return text;
}

std::string wrap(std::string_view text, std::size_t indent) {
  std::string out;
  for (std::size_t room = kPageWidth; text.size() > room; room = kPageWidth - indent) {
    std::size_t space = text.rfind(' ', room);
    if (space == std::string_view::npos || space < text.find_first_not_of(' '))
      space = text.find(' ', room);
    if (space == std::string_view::npos) break;
    out += fmt::format("{}\n{:{}}", text.substr(0, space), "", indent);
    text.remove_prefix(space + 1);
  }
  return fmt::format("{}{}\n", out, text);
}

}  // namespace xtopo::cli
