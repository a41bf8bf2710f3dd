// What every C entry point needs: exceptions become results, and structs cross by their size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <stdexcept>

#include "base/text.hpp"
#include "xtopo/communicator.hpp"
#include "xtopo/xtopo.h"

struct xtopo_comm : xtopo::Communicator {};  // NOLINT(*-identifier-naming)

namespace xtopo::c {

/// For use in a catch block. Keeps the message for xtopo_last_error.
xtopo_result current_failure() noexcept;

xtopo_result guarded(const auto& body) noexcept {
  try {
    body();
    return XTOPO_OK;
  } catch (...) {
    return current_failure();
  }
}

template <typename T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw std::invalid_argument(cat(name, " is NULL"));
  return *pointer;
}

/// Cut short if need be, and always terminated.
inline void copy_text(std::span<char> into, std::string_view text) {
  into[text.copy(into.data(), into.size() - 1)] = '\0';
}

/// The size that a struct had when it was first released. A program built then passes that size for
/// ever, so these never change.
template <typename T>
inline constexpr std::size_t kFirstSize = T::give_this_struct_its_first_size;

// A struct ended with this member, and the padding after it.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, not expressions.
#define XTOPO_FIRST_ENDED_WITH(T, member)      \
  template <>                                  \
  inline constexpr std::size_t kFirstSize<T> = \
      (offsetof(T, member) + sizeof(T::member) + alignof(T) - 1) / alignof(T) * alignof(T)
// NOLINTEND(bugprone-macro-parentheses)

XTOPO_FIRST_ENDED_WITH(xtopo_group, context);
XTOPO_FIRST_ENDED_WITH(xtopo_plugin_nic, plane);
XTOPO_FIRST_ENDED_WITH(xtopo_options, no_hip);
XTOPO_FIRST_ENDED_WITH(xtopo_summary, to_nics);
XTOPO_FIRST_ENDED_WITH(xtopo_whereabouts, local_ranks);
XTOPO_FIRST_ENDED_WITH(xtopo_seat, children);
XTOPO_FIRST_ENDED_WITH(xtopo_gpu, nics);
XTOPO_FIRST_ENDED_WITH(xtopo_nic, gb_per_s);
XTOPO_FIRST_ENDED_WITH(xtopo_path, reason);
XTOPO_FIRST_ENDED_WITH(xtopo_pxn, reason);
XTOPO_FIRST_ENDED_WITH(xtopo_choice, cpus);
XTOPO_FIRST_ENDED_WITH(xtopo_diagnostic, fix);
XTOPO_FIRST_ENDED_WITH(xtopo_graph, to_nics);
XTOPO_FIRST_ENDED_WITH(xtopo_prediction, busbw_gb_per_s);
XTOPO_FIRST_ENDED_WITH(xtopo_net_device, nics);
XTOPO_FIRST_ENDED_WITH(xtopo_route, relay_nic);
XTOPO_FIRST_ENDED_WITH(xtopo_flow, bytes);
XTOPO_FIRST_ENDED_WITH(xtopo_cpu, model);

/// The size that the caller gives its struct, which may be less or more than ours.
template <typename T>
std::size_t size_of(const T* given, std::string_view name) {
  if (given == nullptr) throw std::invalid_argument(cat(name, " is NULL"));
  std::size_t size = 0;
  std::memcpy(&size, given, sizeof size);
  if (size < kFirstSize<T>)
    throw std::invalid_argument(cat("set the size of ", name, " to its sizeof"));
  return size;
}

/// Copies a caller's struct. Members that an older caller lacks become 0. A newer caller must leave
/// at 0 all those that we do not know.
template <typename T>
T take(const T* given, std::string_view name) {
  const std::span bytes(reinterpret_cast<const std::byte*>(given), size_of(given, name));
  const std::size_t known = std::min(bytes.size(), sizeof(T));
  if (std::ranges::any_of(bytes.subspan(known),
                          [](std::byte byte) { return byte != std::byte{0}; }))
    throw std::invalid_argument(
        cat(name, " sets a member that xtopo " XTOPO_VERSION " does not have"));
  T value{};
  std::memcpy(&value, given, known);
  return value;
}

/// Fills a caller's struct, and writes nothing past its size. Members that we do not know become 0.
template <typename T>
void give(T* into, T value) {
  value.size = size_of(into, "the result");
  std::memset(into, 0, value.size);
  std::memcpy(into, &value, std::min(value.size, sizeof(T)));
}

xtopo_result ask(const xtopo_comm* comm, const auto& question) {
  return guarded([&] { question(required(comm, "comm")); });
}

/// For a question whose answer is a struct.
template <typename T>
xtopo_result ask(const xtopo_comm* comm, T* answer, const auto& question) {
  return ask(comm, [&](const Communicator& job) {
    T value{};
    question(job, value);
    give(answer, value);
  });
}

template <typename T>
int or_none(std::optional<T> value) {
  return value ? static_cast<int>(*value) : XTOPO_NONE;
}

/// The caller's structs may be smaller or larger than ours, so the first gives the stride.
template <typename T>
std::vector<T> take_all(const T* given, int count, std::string_view name) {
  if (count < 0) throw std::invalid_argument(cat("the count for ", name, " is negative"));
  std::vector<T> all;
  const auto* bytes = reinterpret_cast<const std::byte*>(given);
  for (int i = 0; i < count; ++i, bytes += given->size)
    all.push_back(take(reinterpret_cast<const T*>(bytes), name));
  return all;
}

/// Its strings are those of `finding`.
inline xtopo_diagnostic diagnostic_from(const Finding& finding) {
  return {sizeof(xtopo_diagnostic), static_cast<xtopo_severity>(finding.severity),
          finding.id.c_str(),       finding.where.c_str(),
          finding.message.c_str(),  finding.fix.c_str()};
}

SurveyOptions options_from(const xtopo_options* pointer);

}  // namespace xtopo::c
