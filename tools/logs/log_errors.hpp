// Collects a log's warnings and errors in bounded memory, and decides which of them were fatal.
//
// The library prints both kinds as warnings. What tells them apart is how the process goes on: an
// error is followed by a line for each function that returns it, and set-up does not finish.
#pragma once

#include <array>
#include <string_view>
#include <unordered_map>

#include "base/text.hpp"
#include "logs/job_log.hpp"

namespace xtopo {

/// A line's place in the log, and the process and GPU that its prefix names.
struct LogLine {
  std::string_view file;
  std::size_t number = 0;
  std::size_t process = 0;
  int device = 0;

  [[nodiscard]] std::string where() const { return cat(file, ':', number); }
};

class ErrorCollector {
 public:
  /// `before` is the text of the line before the warning's prefix.
  void add_warning(std::string_view before, std::string_view text, const LogLine& line);
  void add_error_return(std::string_view text, const LogLine& line);
  /// Returns whether the line, which is not the library's, is a fatal error.
  bool add_other_output(std::string_view text, const LogLine& line);
  /// The process printed an ordinary line.
  void went_on(std::size_t process);
  /// Decides on the process's warnings so far. If it `has_recovered` by finishing a step of set-up,
  /// they were not fatal. If it only begins another set-up, that one's success says nothing of
  /// them.
  void settle(std::size_t process, bool has_recovered);

  std::vector<LoggedError> finish() &&;

 private:
  /// A warning that may yet turn out to be fatal, or not to be.
  struct Pending {
    std::uint64_t signature = 0;
    LoggedError error;
    int lines_since = 0;
  };

  LoggedError make(std::string_view text, const KnownError& kind, const LogLine& line,
                   std::string_view before = {});
  /// Returns the error that now counts this one. Null if there is no room for it.
  LoggedError* keep(std::uint64_t signature, LoggedError error);

  std::unordered_map<std::size_t, std::vector<Pending>> pending_;
  std::unordered_map<std::uint64_t, const KnownError*> kinds_;
  std::map<std::pair<bool, std::uint64_t>, LoggedError> kept_;  ///< By fatality and signature.
  /// By the signature of the whole line, so that a line that repeats is only counted.
  std::unordered_map<std::uint64_t, LoggedError*> other_output_;
  std::size_t fatal_kept_ = 0;
  std::size_t errors_read_ = 0;
};

/// A warning or error that xtopo knows, with its usual cause. known_errors.cpp lists them.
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

  Role role;
  std::string_view cause = {};
  std::string_view fix = {};
  /// A setting that often helps, as "NAME=VALUE". It is advised only if the job did not have it.
  std::string_view setting = {};
};

struct ErrorPattern {
  std::array<std::string_view, 2> parts;  ///< The message contains both.
  KnownError kind;
};

/// Classifies a warning of RCCL or NCCL. If the table has no row for it, the role is `unknown`.
const KnownError& classify_warning(std::string_view message);
/// Classifies a line that is not from the library. Null unless it is a known error.
const ErrorPattern* classify_other_output(std::string_view line);
/// An error that the library returned to the program without a warning.
inline constexpr KnownError kSilentError{
    KnownError::Role::symptom, "The library returned an error to the program, and gave no reason",
    "read the lines of that process before it"};

inline constexpr std::string_view kRocmBanner = "ROCm version :";

/// Each line that classify_other_output() knows, or that names a GPU product, has "CCL " or one of
/// these. They start with capitals and other uncommon letters, which makes them quick to find.
inline constexpr auto kMarksOfOtherOutput = std::to_array<std::string_view>(
    {"verbs: ", "GPU node-", "HSA_STATUS_ERROR", "HIP ", "CUDA ", "Watchdog caught", "watchdog ",
     "xitcode: ", "xited on signal", "un: error: ", "FATAL ERROR]", "Instinct MI", kRocmBanner});

}  // namespace xtopo
