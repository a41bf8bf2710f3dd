#pragma once

#include <cstdint>
#include <string>

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace xtopo {

/// One of libFuzzer's own mutations.
inline std::string mutated(std::string text) {
  const std::size_t size = text.size();
  text.resize(size + 32);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

/// Hands a custom mutator's result back.
inline std::size_t hand_back(const std::string& text, std::uint8_t* data, std::size_t most) {
  return text.copy(reinterpret_cast<char*>(data), most);
}

}  // namespace xtopo
