// Rules about XGMI links that are up, and are narrow, slow or making errors.
#include <algorithm>
#include <map>

#include "judge/rules.hpp"
#include "topo/device_name.hpp"

namespace xtopo {

/// GPUs in one state are one fault, since a link runs at the state of its slower end.
void slow_xgmi(const CheckInput& input, Suspects& suspects) {
  const Machine& machine = input.paths.machine();
  std::map<std::string, std::vector<PciIndex>> by_state;
  for (const Partitions& partitions : physical_gpus(machine)) {
    const Gpu& gpu = machine.gpus[partitions.front()];
    if (xgmi_share(gpu) == 1) continue;
    by_state[cat(xgmi_state(gpu), ", and should run x", kFullXgmiWidth,
                 gpu.xgmi_full_speed ? cat(" at ", *gpu.xgmi_full_speed, " Gb/s") : "")]
        .push_back(gpu.pci);
  }
  for (const auto& [state, gpus] : by_state) {
    Finding finding{"xgmi-slow", Severity::note, describe_device(machine, gpus.front()),
                    cat("the XGMI links of ", describe_devices(machine, gpus), " run ", state),
                    "look for XGMI errors in the kernel log, then reset the GPUs"};
    suspects.push_back(
        {blame(machine, gpus, std::move(finding)), [devices = gpus](TrialHost& trial) {
           for (Gpu& gpu : trial.machine.gpus) {
             if (std::ranges::count(devices, gpu.pci) > 0) restore_xgmi(gpu);
           }
         }});
  }
}

void xgmi_errors(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const auto errors_of = [&](PciIndex pci) {
    const PciHealth* const state = health_of(input, machine.pci[pci].address);
    return state != nullptr ? state->xgmi_errors : 0;
  };
  const std::vector<PciIndex> gpus =
      gpus_where(machine, [&](const Gpu& gpu) { return errors_of(gpu.pci) > 0; });
  if (gpus.empty()) return;
  const auto count_text = [&](PciIndex pci) {
    return cat(errors_of(pci), " on ", describe_device(machine, pci));
  };
  Finding finding{"xgmi-errors", Severity::note, describe_device(machine, gpus.front()),
                  "the driver has counted uncorrectable XGMI errors since it loaded: " +
                      join_some(transformed(gpus, count_text), 8),
                  "look for them in the kernel log. To see whether they go on, make a capture now, "
                  "and give it to `xtopo check --since` after a job"};
  findings.push_back(blame(machine, gpus, std::move(finding)));
}

}  // namespace xtopo
