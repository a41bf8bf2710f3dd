// Collects a log's warnings and errors in bounded memory, and decides which of them were fatal.
//
// The library prints both kinds as warnings. What tells them apart is how the process goes on: an
// error is followed by a line for each function that returns it, and set-up does not finish.
#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <unordered_map>

#include "logs/job_log.hpp"

namespace xtopo {

class ErrorCollector {
 public:
  /// A message, and the text of its line before it.
  struct Printed {
    std::string_view before;
    std::string_view text;
    std::optional<std::size_t> process = {};
    int device = 0;
  };

  /// `where` gives the position of the current line.
  using Where = std::function<std::string()>;
  void add_warning(const Printed& warning, const Where& where);
  void add_error_return(const Printed& line, const Where& where);
  /// Returns whether the line, which is not the library's, is a fatal error.
  bool add_other_output(std::string_view line, const Where& where);
  /// The process printed an ordinary line.
  void went_on(std::size_t process);
  /// The process finished a step of set-up, so its errors in that step were not fatal.
  void recovered(std::size_t process) { settle(process, /*has_recovered=*/true); }
  /// The process began another set-up, whose success says nothing of its earlier errors.
  void began_setup(std::size_t process) { settle(process, /*has_recovered=*/false); }

  std::vector<LoggedError> finish() &&;

 private:
  /// A warning that may yet turn out to be fatal, or not to be.
  struct Pending {
    std::uint64_t signature = 0;
    LoggedError error;
    int lines_since = 0;
  };

  LoggedError make(const Printed& printed, const KnownError& kind, const Where& where);
  /// Returns the error that now counts this one. Null if there is no room for it.
  LoggedError* keep(std::uint64_t signature, LoggedError error);
  void settle(std::size_t process, bool has_recovered);

  std::unordered_map<std::size_t, std::vector<Pending>> pending_;
  std::unordered_map<std::uint64_t, const KnownError*> kinds_;
  std::map<std::pair<bool, std::uint64_t>, LoggedError> kept_;  ///< By fatality and signature.
  /// By the signature of the whole line, so that a line that repeats is only counted.
  std::unordered_map<std::uint64_t, LoggedError*> other_output_;
  std::size_t fatal_kept_ = 0;
  std::size_t errors_read_ = 0;
};

/// A warning or error that xtopo knows, with its usual cause: a row of known_errors.cpp.
struct KnownError {
  /// A fatal error is reported before those of a later role.
  enum class Role {
    cause,      ///< It ends the job, unless set-up goes on to finish.
    unknown,    ///< It is fatal if the lines after it show that.
    follow_on,  ///< Likewise, but it is usually the result of another error.
    symptom,    ///< It ends the job, and is usually the result of another error.
    provider,   ///< libibverbs cannot use a device, so the job goes on without it.
    harmless,   ///< Jobs that work print it too.
  };

  std::array<std::string_view, 2> parts;  ///< The message contains both.
  Role role;
  std::string_view cause = {};
  std::string_view fix = {};
  /// A setting that often helps, as "NAME=VALUE". It is advised only if the job did not have it.
  std::string_view setting = {};
};

/// Classifies a warning of RCCL or NCCL. If the table has no row for it, the role is `unknown`.
const KnownError& classify_warning(std::string_view message);
/// Classifies a line that is not from the library. Null unless it is a known error.
const KnownError* classify_other_output(std::string_view line);
/// The row for an error that the library returned to the program without a warning.
const KnownError& silent_error();

/// Each line that classify_other_output() knows, or that names a GPU product, has "CCL " or one of
/// these. They start with capitals and other uncommon letters, which makes them quick to find.
inline constexpr auto kMarksOfOtherOutput = std::to_array<std::string_view>(
    {"verbs: ", "GPU node-", "HSA_STATUS_ERROR", "HIP ", "CUDA ", "Watchdog caught", "watchdog ",
     "xitcode: ", "xited on signal", "un: error: ", "FATAL ERROR]", "Instinct MI"});

}  // namespace xtopo
