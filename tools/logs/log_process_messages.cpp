#include <array>

#include "base/limits.hpp"
#include "io/scanner.hpp"
#include "logs/log_messages.hpp"

namespace xtopo::logged {
namespace {

LoggedProcess with_clue(Clue clue) { return {.clues = {clue}}; }

/// "NCCL_IB_DISABLE set by environment to 0.", or "NCCL_IB_HCA set to mlx5".
Message parse_setting(Scanner scan) {
  const std::string_view name = scan.word();
  if (!scan.take("set by environment to") && !scan.take("set to")) return {};
  std::string_view value = trim(scan.rest());
  if (value.ends_with('.')) value.remove_suffix(1);
  return LoggedProcess{.settings = {{printable(name), printable(value), ""}}};
}

/// Reads a NIC number such as "[3]". Empty if the number is out of range.
std::optional<Dev> take_nic_number(Scanner& scan) {
  const std::optional<int> dev = scan.take("[") ? scan.number() : std::nullopt;
  if (!dev || std::cmp_greater_equal(*dev, kMaxNics) || !scan.take("]")) return {};
  return Dev{*dev};
}

/// Adds "mlx5_0:1/IB", "mlx5_0:uverbs0:1/RoCE" or "eth0:192.0.2.1<0>" to a device.
void add_port(std::string_view port, LoggedNic& nic) {
  if (!nic.name.empty()) nic.name += '+';
  nic.name += printable(port.substr(0, port.find(':')));
  if (contains(port, "/RoCE")) nic.link_layer = "RoCE";
  if (contains(port, "/IB")) nic.link_layer = "IB";
}

/// "[0]mlx5_0:1/IB [1]mlx5_1:1/IB". Some releases give merged ports as "[0]={[0] a:1/IB, [1] ...}".
std::map<Dev, LoggedNic> parse_nic_list(Scanner scan) {
  std::map<Dev, LoggedNic> nics;
  while (const std::optional<Dev> dev = take_nic_number(scan)) {
    LoggedNic& nic = nics[*dev];
    if (scan.take("={")) {
      Scanner ports(scan.take_through("}").value_or(""));
      while (take_nic_number(ports)) add_port(ports.word(), nic);
    } else {
      add_port(scan.word(), nic);
    }
  }
  return nics;
}

/// "[2] name=mlx5_0+mlx5_1 speed=200000 ndevs=2".
Message parse_virtual_device(Scanner scan) {
  const std::optional<Dev> dev = take_nic_number(scan);
  if (!dev || !scan.take("name=")) return {};
  LoggedNic nic;
  add_port(scan.word(), nic);
  if (!scan.take("speed=")) return {};
  nic.mbit_per_s = scan.number();
  return LoggedProcess{.rdma_nics = {{*dev, nic}}};
}

Message parse_port_speed(Scanner scan) {
  const auto name = take_nic_number(scan) ? scan.take_through(":") : std::nullopt;
  const std::optional<int> speed = scan.take_through("speed=") ? scan.number() : std::nullopt;
  return name && speed ? Message(PortSpeed{trim(*name), *speed}) : Message();
}

/// ": Using eth0:192.0.2.1<0>".
Message parse_bootstrap(Scanner scan) {
  const bool has_interface = scan.take(":") && scan.take("Using") && scan.take_through(":");
  const auto address = has_interface ? scan.take_through("<") : std::nullopt;
  return address ? Message(LoggedProcess{.address = printable(*address)}) : Message();
}

/// The first of these that a message starts with applies.
constexpr auto kClues = std::to_array<std::pair<std::string_view, Clue>>({
    {"GPU Direct RDMA Disabled for GPU", Clue::nic_too_far},
    {"Failed to open libibverbs", Clue::no_libibverbs},
    {"Could not open kernel conf file", Clue::no_kernel_config},
    {"DMA_BUF_SUPPORT Failed", Clue::no_dmabuf},
    {"Current version of ROCm does not support dmabuf", Clue::no_dmabuf},
    {"DMA_BUF Support Enabled", Clue::has_dmabuf},
});

/// "Disabled for HCA 0 'mlx5_0'".
Message parse_nic_gdr(Scanner scan) {
  if (scan.take("Disabled for GPU")) return with_clue(Clue::nic_too_far);
  LoggedNic nic;
  nic.gdr = scan.word() == "Enabled";
  const std::optional<int> dev = scan.take("for HCA") ? scan.number() : std::nullopt;
  if (!dev || std::cmp_greater_equal(*dev, kMaxNics) || !scan.take("'")) return {};
  nic.name = printable(scan.take_through("'").value_or(""));
  return LoggedProcess{.rdma_nics = {{Dev{*dev}, nic}}};
}

/// Parses the text after "NET/".
Message parse_plugin_message(Scanner scan) {
  if (scan.take("Socket"))
    return scan.take(": Using") ? LoggedProcess{.socket_nics = parse_nic_list(scan)} : Message();
  if (scan.take("IB")) {
    scan.take(":");
    if (scan.take("Using")) return LoggedProcess{.rdma_nics = parse_nic_list(scan)};
    if (scan.take("No device found")) return with_clue(Clue::no_rdma_device);
    if (scan.take("Made virtual device")) return parse_virtual_device(scan);
    if (scan.rest().starts_with('[')) return parse_port_speed(scan);
  }
  if (scan.take("OFI Selected Provider is") || scan.take("OFI Selected provider is"))
    return scan.take("tcp") || scan.take("sockets") ? with_clue(Clue::tcp_provider) : Message();
  return scan.take_through("GPU Direct RDMA") ? parse_nic_gdr(scan) : Message();
}

}  // namespace

Message parse_process_message(std::string_view text) {
  if (text.starts_with("NCCL_") || text.starts_with("RCCL_")) return parse_setting(Scanner(text));
  Scanner scan(text);
  if (scan.take("NET/")) return parse_plugin_message(scan);
  if (scan.take("Using network ")) return LoggedProcess{.network = printable(scan.rest())};
  if (scan.take("Bootstrap")) return parse_bootstrap(scan);
  for (const auto& [start, clue] : kClues) {
    if (text.starts_with(start)) return with_clue(clue);
  }
  return {};
}

}  // namespace xtopo::logged
