// `xtopo pick`
#pragma once

#include "api/load.hpp"
#include "report/style.hpp"
#include "xtopo/pick.hpp"

namespace xtopo {

struct PickReport {
  const Input& input;
  Pick chosen;
};
std::string to_text(const PickReport& report, const Style& style);
std::string to_json(const PickReport& report);

}  // namespace xtopo
