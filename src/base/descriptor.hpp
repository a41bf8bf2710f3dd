#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

namespace xtopo {

/// Owns a file descriptor, and closes it.
class Descriptor {
 public:
  /// Takes the result of a call such as open(), which is negative on failure.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

  /// On failure it returns false, and errno has the cause.
  [[nodiscard]] bool write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(number_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) bytes.remove_prefix(written);
    }
    return true;
  }

 private:
  int number_;
};

}  // namespace xtopo
