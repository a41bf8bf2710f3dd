// What every C entry point needs: exceptions become results, and structs cross by their size.
#pragma once

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "topo/text.hpp"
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

/// No struct has grown yet, so none may be smaller than ours.
template <typename T>
std::size_t size_of(const T* given, std::string_view name) {
  if (required(given, name).size < sizeof(T))
    throw std::invalid_argument(cat("set the size of ", name, " to its sizeof"));
  return given->size;
}

/// A newer caller's struct will do if it leaves at 0 all that we do not know.
template <typename T>
T take(const T* given, std::string_view name) {
  const std::span bytes(reinterpret_cast<const std::byte*>(given), size_of(given, name));
  if (std::ranges::any_of(bytes.subspan(sizeof(T)),
                          [](std::byte byte) { return byte != std::byte{0}; }))
    throw std::invalid_argument(
        cat(name, " sets a member that xtopo " XTOPO_VERSION " does not have"));
  return *given;
}

/// Members that we do not know become 0.
template <typename T>
void give(T* into, T value) {
  value.size = size_of(into, "the result");
  std::memset(into, 0, value.size);
  *into = value;
}

SurveyOptions options_from(const xtopo_options* pointer);

}  // namespace xtopo::c
