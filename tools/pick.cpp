// `xtopo pick`
#include "xtopo/pick.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "json.hpp"
#include "matrix.hpp"
#include "table.hpp"

namespace xtopo::cli {
namespace {

Json choice_json(const Choice& chosen) {
  Json nics = Json::array();
  for (const Nic& nic : chosen.nics) nics.push_back(nic.dev);
  return {{"gpus", chosen.gpus},
          {"gb_per_s", chosen.rating.bandwidth},
          {"class_between_gpus", chosen.rating.between_gpus},

          {"hip_visible_devices", chosen.hip_visible_devices},
          {"nics", nics},
          {"cpus", chosen.cpus.empty() ? Json() : Json(to_list(chosen.cpus))}};
}

Json pick_json(const Pick& chosen) {
  Json json = choice_json(chosen);
  json["exhaustive"] = chosen.exhaustive;
  json["direct"] = chosen.direct ? choice_json(*chosen.direct) : Json();
  return json;
}

std::string gpus_text(const Choice& chosen) {
  std::vector<int> devs;
  devs.reserve(chosen.gpus.size());
  for (const Dev dev : chosen.gpus) devs.push_back(number(dev));
  return "gpu" + ranges(devs);
}

std::string pick_text(const Pick& chosen, const Input& input) {
  std::vector<std::string> nics;
  nics.reserve(chosen.nics.size());
  for (const Nic& nic : chosen.nics)
    nics.push_back(nic_label(nic) + (nic.name ? " (" + *nic.name + ')' : ""));

  constexpr std::size_t kIndent = 7;
  std::string text = wrap("GPUs   " + gpus_text(chosen), kIndent);
  text +=
      !chosen.rating.bottleneck
          ? "Rings  stay inside one GPU\n"
          : fmt::format("Rings  {} in the model, {} between GPUs; {}\n",
                        to_string(chosen.rating.bandwidth), to_string(chosen.rating.between_gpus),
                        chosen.exhaustive ? "no other choice delivers more"
                                          : "the best found, as not every choice was tried");
  text +=
      wrap(fmt::format("NICs   {}{}", fmt::join(nics, ", "), nics.empty() ? "none" : ""), kIndent);
  text += fmt::format("CPUs   {}\n\n", chosen.cpus.empty() ? "unknown" : to_list(chosen.cpus));
  if (const std::optional<Choice>& direct = chosen.direct) {
    text += wrap(fmt::format("Those rings need more than direct XGMI, and the model is less sure "
                             "of such paths. On direct XGMI alone, {} (HIP's {}) deliver {}.\n",
                             gpus_text(*direct), direct->hip_visible_devices,
                             to_string(direct->rating.bandwidth)),
                 0);
  }
  if (!input.machine.discovered)
    text += "If HIP's order on the machine is that of this file's ranks:\n";
  return text + fmt::format("HIP_VISIBLE_DEVICES={}\n", chosen.hip_visible_devices);
}

}  // namespace

int pick(const Options& options, int count, int hosts) {
  const Input input = open_input(options);
  print_diagnostics(input);
  const Pick chosen = xtopo::pick(input.machine, input.settings, count, hosts);
  if (options.json) {
    write_json(options, pick_json(chosen));
  } else {
    write_result(options, pick_text(chosen, input) + settings_text(input.settings));
  }
  return kFine;
}

}  // namespace xtopo::cli
