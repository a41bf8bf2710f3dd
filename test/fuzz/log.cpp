// A job's log, through its rules, its report and its machines. The text is tried as pasted XML too.
#include "fuzz/exercise.hpp"
#include "input/pasted_text.hpp"
#include "logs/log_reader.hpp"
#include "logs/log_review.hpp"
#include "support/in_memory.hpp"

using namespace xtopo;

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = as_text(data, size);
  tolerate([&] { without_line_prefixes(std::string(text), "system", "input"); });
  only_element(text, "system");
  describe_other_text(text);
  tolerate([&] {
    const JobLog log = read_log(text, "input");
    log_text(log, review_log(log, nullptr), Style(false));
    if (log.machines.empty()) return;
    const Machine& machine = log.machines.begin()->second;
    review_log(log, &machine);
    exercise(machine, {});
    if (!log.pods.empty()) exercise(log.pods.front().machine, {});
  });
  return 0;
}
