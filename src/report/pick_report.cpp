#include "report/pick_report.hpp"

#include <fmt/format.h>

#include "report/json.hpp"

namespace xtopo {
namespace {

Json choice_json(const Choice& chosen) {
  Json nics = Json::array();
  for (const Nic& nic : chosen.nics) nics.push_back(nic.dev);
  return {{"gpus", chosen.gpus},
          {"gb_per_s", gb_per_s_json(chosen.rating)},
          {"class_between_gpus", chosen.rating.between_gpus},
          {"hip_visible_devices", chosen.hip_visible_devices},
          {"nics", nics},
          {"cpus", chosen.cpus.empty() ? Json() : Json(to_list(chosen.cpus))}};
}

std::string gpus_text(const Choice& chosen) {
  std::vector<DeviceName> devs;
  devs.reserve(chosen.gpus.size());
  for (const Dev dev : chosen.gpus) devs.push_back({DeviceName::Kind::gpu, number(dev)});
  return to_string(devs);
}

}  // namespace

std::string to_json(const PickReport& report) {
  const Pick& chosen = report.chosen;
  Json json = choice_json(chosen);
  json["exhaustive"] = chosen.exhaustive;
  json["direct"] = chosen.direct ? choice_json(*chosen.direct) : Json();
  return json_text(json);
}

std::string to_text(const PickReport& report, const Style& /*style*/) {
  const auto& [input, chosen] = report;
  std::vector<std::string> nics;
  nics.reserve(chosen.nics.size());
  for (const Nic& nic : chosen.nics)
    nics.push_back(to_string(DeviceName{DeviceName::Kind::nic, number(nic.dev.value())}) +
                   (nic.name ? " (" + *nic.name + ')' : ""));

  constexpr std::size_t kIndent = 7;
  std::string text = wrap("GPUs   " + gpus_text(chosen), kIndent);
  text +=
      !chosen.rating.moves_data()
          ? "Rings  move no data\n"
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
  return text + fmt::format("HIP_VISIBLE_DEVICES={}\n", chosen.hip_visible_devices) +
         settings_text(input.settings);
}

}  // namespace xtopo
