#include "topo/device_name.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

constexpr std::array<std::string_view, 3> kKindWords = {"gpu", "nic", "cpu"};
constexpr std::string_view kHostWord = "host";

/// Takes "host1:" off the front of `text`, if it is there.
std::optional<int> take_host(std::string_view& text) {
  const std::size_t colon = text.find(':');
  if (!text.starts_with(kHostWord) || colon == std::string_view::npos) return {};
  const auto host = parse_integer<int>(text.substr(0, colon).substr(kHostWord.size()));
  if (host) text.remove_prefix(colon + 1);
  return host;
}

std::string format_names(std::span<const DeviceName> names, bool with_kind) {
  std::vector<std::string> by_host;
  for (auto name = names.begin(); name != names.end();) {
    const DeviceName& first = *name;
    std::vector<int> numbers;
    for (; name != names.end() && name->host == first.host; ++name) numbers.push_back(name->number);
    by_host.push_back(cat(first.host ? cat(kHostWord, *first.host, ':') : "",
                          with_kind ? kKindWords.at(static_cast<std::size_t>(first.kind)) : "",
                          ranges(numbers)));
  }
  return join(by_host, " ");
}

/// Virtual functions are on the rail of the first port that shares their wire.
NicIndex first_on_wire(const Machine& machine, const Nic& nic) {
  if (!nic.physical_port) return machine.nics.index_of(nic);
  return machine.nics
      .find_if([&](const Nic& other) {
        return other.parent == nic.parent && other.physical_port == nic.physical_port;
      })
      .value();
}

/// Dev numbers shift when a port is down, and bus numbers between firmware releases. Names are the
/// same on like hosts, unless they end in a MAC or GUID.
std::string portable_name(const Machine& machine, const Nic& nic) {
  constexpr std::size_t kMacDigits = 12;
  const std::string name = nic.name.value_or("");
  const bool is_portable =
      !name.empty() && name.size() - name.find_last_not_of("0123456789abcdef") <= kMacDigits;
  const std::optional<PciAddress> address = address_of(machine, nic);
  if (is_portable) return port_name(machine, nic);
  return address ? cat(*address, ':', nic.port.value_or(0)) : cat(nic.dev.value_or(Dev{}));
}

template <typename Index, typename T>
std::vector<Index> parse_list(const Machine& machine, const IndexedVector<Index, T>& devices,
                              DeviceName::Kind kind, std::string_view list,
                              std::string_view origin) {
  std::vector<Index> found;
  const std::string_view word = kKindWords.at(static_cast<std::size_t>(kind));
  std::optional<int> host;  // It holds for later items too, so "host1:0,2" is two GPUs of host 1.
  for (std::string_view item : split(list, ',')) {
    item = trim(item);
    if (const std::optional<int> named = take_host(item)) host = named;
    if (item.starts_with(word)) item.remove_prefix(word.size());
    const std::vector<std::string_view> ends = split(item, '-');
    const std::optional<int> first = parse_integer<int>(trim(ends.front()));
    const std::optional<int> last = parse_integer<int>(trim(ends.back()));
    if (ends.size() > 2 || !first || last < first)
      throw Error(origin, cat(quote(list), " is not a list of dev numbers such as 0,2,4-7"));

    for (int step = 0; step <= *last - *first; ++step) {
      const DeviceName name{kind, *first + step, host};
      const std::optional<Index> device = find_device(machine, devices, name);
      if (!device) {
        const std::string all = to_string(device_names(machine, devices.indices()));
        throw Error(to_string(name), cat("no such ", kind == DeviceName::Kind::gpu ? "GPU" : "NIC",
                                         ": the machine has ", all.empty() ? "none" : all));
      }
      found.push_back(*device);
    }
  }
  return found;
}

}  // namespace

std::optional<DeviceName> DeviceName::parse(std::string_view text) {
  const std::string folded = lower(trim(text));
  text = folded;
  const std::optional<int> on_host = take_host(text);
  const auto* const word =
      std::ranges::find_if(kKindWords, [&](auto prefix) { return text.starts_with(prefix); });
  const std::optional<int> value =
      word == kKindWords.end() ? std::nullopt : parse_integer<int>(text.substr(word->size()));
  if (!value) return {};
  return DeviceName{static_cast<Kind>(word - kKindWords.begin()), *value, on_host};
}

std::string to_string(const DeviceName& name) { return format_names({&name, 1}, true); }
std::string to_string(std::span<const DeviceName> names) { return format_names(names, true); }
std::string numbers_of(std::span<const DeviceName> names) { return format_names(names, false); }

DeviceName device_name(const Machine& machine, GpuIndex gpu) {
  const Gpu& device = machine.gpus[gpu];
  return {DeviceName::Kind::gpu, number(device.dev), pod_host(machine, below(machine, device.pci))};
}

DeviceName device_name(const Machine& machine, NicIndex nic) {
  const Nic& device = machine.nics[nic];
  return {DeviceName::Kind::nic, number(device.dev.value_or(Dev{-1})),
          pod_host(machine, device.parent)};
}

DeviceName device_name(const Machine& machine, CpuIndex cpu) {
  return {DeviceName::Kind::cpu, machine.cpus[cpu].numa, pod_host(machine, {cpu})};
}

std::string short_name(const Machine& machine, GpuIndex gpu) {
  return to_string(device_name(machine, gpu));
}

std::string short_name(const Machine& machine, NicIndex nic) {
  return to_string(device_name(machine, nic));
}

std::vector<GpuIndex> parse_gpu_list(const Machine& machine, std::string_view list,
                                     std::string_view origin) {
  return parse_list(machine, machine.gpus, DeviceName::Kind::gpu, list, origin);
}

std::vector<NicIndex> parse_nic_list(const Machine& machine, std::string_view list,
                                     std::string_view origin) {
  return parse_list(machine, machine.nics, DeviceName::Kind::nic, list, origin);
}

std::string host_suffix(const Machine& machine, Place place) {
  const std::optional<int> host = pod_host(machine, place);
  return host ? cat(" of host ", *host) : "";
}

std::string name_of(const Machine& machine, const Gpu& gpu) {
  return cat("GPU ", address_of(machine, gpu),
             gpu.partition ? cat(" partition ", *gpu.partition) : "",
             host_suffix(machine, below(machine, gpu.pci)));
}

std::string port_name(const Machine& machine, const Nic& nic) {
  const bool is_later_port =
      nic.name && nic.port > 1 && std::ranges::any_of(machine.nics, [&](const Nic& other) {
        return other.parent == nic.parent && other.name == nic.name && other.port < nic.port;
      });
  return nic.name.value_or("") + (is_later_port ? cat(':', *nic.port) : "");
}

std::string name_of(const Machine& machine, const Nic& nic) {
  const std::string name = nic.name  ? port_name(machine, nic)
                           : nic.dev ? cat(*nic.dev)
                                     : "with no name";
  return cat("NIC ", name, host_suffix(machine, nic.parent));
}

std::string xgmi_state(const Gpu& gpu) {
  return cat('x', gpu.xgmi_width.value_or(kFullXgmiWidth),
             gpu.xgmi_speed ? cat(" at ", *gpu.xgmi_speed, " Gb/s") : "");
}

std::string rail_name(const Machine& machine, const Nic& nic) {
  return nic.rail ? cat("rail ", *nic.rail)
                  : portable_name(machine, machine.nics[first_on_wire(machine, nic)]);
}

ByNic<Endpoint> endpoints_of(const Machine& machine) {
  const ByCpu<int> hosts = host_numbers(machine);
  ByNic<Endpoint> endpoints;
  endpoints.reserve(machine.nics.size());
  for (const Nic& nic : machine.nics) {
    endpoints.push_back({hosts[nic.parent.cpu], endpoints.next_index(), nic.link_layer,
                         hash_text(rail_name(machine, nic)), nic.plane});
  }
  return endpoints;
}

}  // namespace xtopo
