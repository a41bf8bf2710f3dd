// What users call a device: its short name, such as "gpu3", its description in a sentence, and the
// name of a port's rail.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/lists.hpp"
#include "xtopo/endpoint.hpp"

namespace xtopo {

/// Device numbers repeat between the hosts of a pod, so there a name has its host: "host1:gpu3".
struct DeviceName {
  enum class Kind { gpu, nic, cpu };

  Kind kind = Kind::gpu;
  int number = 0;                ///< A GPU's or NIC's dev, or a CPU's NUMA node.
  std::optional<int> host = {};  ///< Only in a pod.

  static std::optional<DeviceName> parse(std::string_view text);
  bool operator==(const DeviceName&) const = default;
};

std::string to_string(const DeviceName& name);
/// Several devices of one kind, in the order given: "gpu0-3,8", or "host0:gpu0-1 host1:gpu0".
std::string to_string(std::span<const DeviceName> names);
/// The same without the word for their kind, for a place where that is clear: "0-3,8", "host1:0".
std::string numbers_of(std::span<const DeviceName> names);

DeviceName device_name(const Machine& machine, GpuIndex gpu);
DeviceName device_name(const Machine& machine, NicIndex nic);
DeviceName device_name(const Machine& machine, CpuIndex cpu);

std::vector<DeviceName> device_names(const Machine& machine, const auto& indices) {
  return transformed(indices, [&](auto index) { return device_name(machine, index); });
}

/// The item of `devices`, which is one of the machine's lists, that has this name. On a machine of
/// one host, the name may give host 0.
template <typename Index, typename T>
std::optional<Index> find_device(const Machine& machine, const IndexedVector<Index, T>& devices,
                                 const DeviceName& wanted) {
  return devices.find_if([&](const T& device) {
    DeviceName name = device_name(machine, devices.index_of(device));
    if (!name.host && wanted.host) name.host = 0;
    return name == wanted;
  });
}

/// The GPUs of a list such as "0,2,4-7", or in a pod "host0:0-1,host1:0". Throws Error, citing
/// `origin`, if it is no such list or names a GPU that the machine lacks.
std::vector<GpuIndex> parse_gpu_list(const Machine& machine, std::string_view list,
                                     std::string_view origin);
std::vector<NicIndex> parse_nic_list(const Machine& machine, std::string_view list,
                                     std::string_view origin);

/// "GPU 0000:0c:00.0", with " partition 3" if it is one.
std::string name_of(const Machine& machine, const Gpu& gpu);
/// "mlx5_0", or "mlx4_0:2" if an earlier port has the same name. Empty if it has none.
std::string port_name(const Machine& machine, const Nic& nic);
/// "NIC mlx5_0".
std::string name_of(const Machine& machine, const Nic& nic);
/// " of host 1" in a pod, and otherwise nothing. Both overloads of name_of() end with it.
std::string host_suffix(const Machine& machine, Place place);

/// "x4 at 32 Gb/s", for a GPU whose XGMI links are narrow or slow.
std::string xgmi_state(const Gpu& gpu);

/// What a port's rail is known by: "rail 3", or else a name that like hosts share.
std::string rail_name(const Machine& machine, const Nic& nic);
ByNic<Endpoint> endpoints_of(const Machine& machine);

}  // namespace xtopo
