#include "xtopo/error.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "xtopo/index.hpp"

namespace xtopo {

Error::Error(std::string_view where, std::string_view cause)
    : std::runtime_error(printable(cat(where, ": ", cause))) {}

void require_within(std::size_t count, std::size_t limit, std::string_view things,
                    std::string_view where) {
  if (count > limit) throw Error(where, cat("more than the limit of ", limit, ' ', things));
}

void throw_bad_index(std::size_t index, std::size_t size) {
  throw std::out_of_range(cat("index ", index, " is past the end of a list of ", size));
}

}  // namespace xtopo
