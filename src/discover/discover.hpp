// From a system to a Machine.
#pragma once

#include <optional>

#include "discover/hip.hpp"
#include "discover/sysfs.hpp"
#include "topo/health.hpp"
#include "xtopo/file_source.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// The best tree that `files` allows; what is missing or odd is in `Machine::findings`. Without a
/// report, ranks follow sysfs and the *_VISIBLE_DEVICES settings. A plugin's `nics` stand in for
/// those of sysfs.
Machine discover(const FileSource& files, const Settings& settings,
                 const std::optional<HipReport>& hip = {},
                 const std::optional<PluginNics>& nics = {}, Detail detail = Detail::full);

/// Gives ranks by the *_VISIBLE_DEVICES settings, if there are any, to a discovered machine whose
/// GPUs have since been changed.
void apply_device_lists_again(const FileSource& files, const Settings& settings, Machine& machine);

/// `machine` is what discover() made of the same files and settings.
Health read_health(const FileSource& files, const Machine& machine, const Settings& settings);

/// The error counters of the machine's devices. Reading one may make the driver collect and reset a
/// hardware counter, so only a capture and a comparison with one read them all. read_health() reads
/// only the count of uncorrectable XGMI errors.
Counters read_counters(const FileSource& files, const Machine& machine);

}  // namespace xtopo
