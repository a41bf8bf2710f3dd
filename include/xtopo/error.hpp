// The exception that xtopo throws for input that it cannot use.
#pragma once

#include <stdexcept>
#include <string_view>

#pragma GCC visibility push(default)
namespace xtopo {

/// `what()` reads "place: cause".
class Error : public std::runtime_error {
 public:
  Error(std::string_view where, std::string_view cause);
};

}  // namespace xtopo
#pragma GCC visibility pop
