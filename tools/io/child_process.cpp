#include "io/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>

#include "base/files.hpp"

namespace xtopo {
namespace {

/// Terminates the child's result, so that the parent can detect truncation.
constexpr char kEndMark = '\0';

[[noreturn]] void run_child(const Descriptor& to_parent,
                            const std::function<std::string()>& work) noexcept {
  constexpr rlimit kNoCoreDump{0, 0};
  setrlimit(RLIMIT_CORE, &kNoCoreDump);
  // A child that is stuck in a driver must not hold the caller's pipes open.
  const Descriptor null(open("/dev/null", O_RDWR));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != to_parent.get()) dup2(null.get(), stream);
  }
  try {
    _exit(to_parent.write_all(work() + kEndMark) ? 0 : 1);
  } catch (...) {
    _exit(1);
  }
}

/// Empty if the pipe is still open after `seconds`.
std::optional<std::string> read_to_end(const Descriptor& pipe, int seconds) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(seconds);
  std::string bytes;
  std::array<char, 4096> block{};
  for (pollfd readable{pipe.get(), POLLIN, 0};;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return {};
    if (poll(&readable, 1, static_cast<int>(left.count())) <= 0) continue;
    const ssize_t got = read(pipe.get(), block.data(), block.size());
    if (got == 0) return bytes;
    if (got > 0) bytes.append(block.data(), got);
  }
}

}  // namespace

std::optional<std::string> run_in_child(int seconds, const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  const Descriptor from_child(ends[0]);
  pid_t child = 0;
  {
    const Descriptor to_parent(ends[1]);
    child = fork();
    if (child == 0) run_child(to_parent, work);
  }
  if (child < 0) return {};

  std::optional<std::string> result = read_to_end(from_child, seconds);
  // A child that is stuck in the kernel may outlive SIGKILL, so it is not waited for.
  if (!result) kill(child, SIGKILL);
  waitpid(child, nullptr, result ? 0 : WNOHANG);
  if (!result || !result->ends_with(kEndMark)) return {};
  result->pop_back();
  return result;
}

}  // namespace xtopo
