// Input past these limits is refused. Each is far above any real machine.
#pragma once

#include <cstddef>
#include <string_view>

namespace xtopo {

inline constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxElements = 1'000'000;
inline constexpr std::size_t kMaxAttributes = 256;  ///< Of one element.
inline constexpr std::size_t kMaxFileAttributes = 4'000'000;
inline constexpr std::size_t kMaxValueBytes = 65536;
inline constexpr std::size_t kMaxNesting = 64;
inline constexpr std::size_t kMaxGpus = 1024;  ///< Partitions count one each.
inline constexpr std::size_t kMaxNics = 1024;
inline constexpr std::size_t kMaxNumaNodes = 512;
inline constexpr std::size_t kMaxPciDevices = 16384;
inline constexpr std::size_t kMaxCpus = 65536;
/// RCCL has the same limit. A setting above it is lowered to it.
inline constexpr std::size_t kMaxChannels = 256;

// The network between hosts.
inline constexpr std::size_t kMaxHosts = 200'000;  ///< Of a hostlist, or a network file.
inline constexpr std::size_t kMaxHostNameBytes = 255;
inline constexpr std::size_t kMaxSwitches = 50'000;
inline constexpr std::size_t kMaxSwitchLevels = 16;
inline constexpr std::size_t kMaxNetworkLinks = 1'000'000;  ///< To hosts, and between switches.
inline constexpr std::size_t kMaxNetworkLines = 2'000'000;
/// yaml-cpp needs over a hundred times a file's size in memory.
inline constexpr std::size_t kMaxYamlBytes = std::size_t{1} << 20;

/// Throws Error at `where` if `count` is above `limit`. `things` is a plural, such as "GPUs".
void require_within(std::size_t count, std::size_t limit, std::string_view things,
                    std::string_view where);
/// Throws Error at `file` if it has more than kMaxFileBytes.
void require_file_size(std::size_t bytes, std::string_view file);

}  // namespace xtopo
