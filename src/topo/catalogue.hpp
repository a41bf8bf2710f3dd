// What is known of each product beyond what its driver reports.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "xtopo/machine.hpp"

namespace xtopo {

struct Product {
  std::string_view name;
  std::array<std::uint32_t, 2> device_ids;  ///< The second is a virtual function's, or a variant's.
  int compute_units;                        ///< Of the whole GPU.
};

/// Null if the catalogue has no such product.
const Product* product_of(const Machine& machine, const Gpu& gpu);

}  // namespace xtopo
