#include "api/c_boundary.hpp"
#include "xtopo/pick.hpp"

using namespace xtopo;
using namespace xtopo::c;

namespace {

/// A list that was cut short would name other devices.
void copy_list(std::span<char> into, const std::string& list) {
  if (list.size() >= into.size()) throw Error("xtopo_pick", "a list does not fit in xtopo_choice");
  copy_text(into, list);
}

}  // namespace

xtopo_result xtopo_pick(const xtopo_options* options, int count, int hosts, int* devices,
                        xtopo_choice* choice) {
  return guarded([&] {
    if (count < 1 || hosts < 1) throw std::invalid_argument("count and hosts must be at least 1");
    // Once HIP has started, it never reads HIP_VISIBLE_DEVICES again.
    SurveyOptions without_hip = options_from(options);
    without_hip.no_hip = true;
    const Survey host = survey(without_hip);
    const Pick chosen = pick(host.machine, host.settings, count, hosts);
    std::vector<std::string> nics(chosen.nics.size());
    std::ranges::transform(chosen.nics, nics.begin(),
                           [](const Nic& nic) { return nic.name.value_or(""); });

    xtopo_choice out{};
    out.gb_per_s = chosen.rating.bandwidth.gb_per_s;
    out.exhaustive = chosen.exhaustive ? 1 : 0;
    copy_list(out.hip_visible_devices, chosen.hip_visible_devices);
    copy_list(out.nics, join(nics, ","));
    copy_list(out.cpus, to_list(chosen.cpus));
    give(choice, out);
    for (int i = 0; devices != nullptr && i < count; ++i)
      devices[i] =
          number(std::ranges::find(host.machine.gpus, chosen.gpus[i], &Gpu::dev)->rank.value());
  });
}
