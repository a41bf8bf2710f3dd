#include "input/pasted_text.hpp"

#include <array>

#include "base/text.hpp"
#include "io/text_decoder.hpp"

namespace xtopo {
namespace {

struct OtherTool {
  std::string_view name;
  std::array<std::string_view, 2> marks;  ///< Its output contains both.
};

constexpr auto kOtherTools = std::to_array<OtherTool>({
    {"rocm-smi", {"ROCm System Management Interface"}},
    {"rocm-smi", {"between two GPUs", "GPU0"}},
    {"amd-smi", {"AMD-SMI"}},
    {"amd-smi", {"WEIGHT TABLE"}},
    {"rocminfo", {"HSA System Attributes"}},
    {"nvidia-smi", {"NVIDIA-SMI"}},
    {"nvidia-smi", {"GPU0", "CPU Affinity"}},
    {"hwloc", {"<topology", "<object type="}},
    {"hwloc", {"Machine", " L#0"}},
    {"lspci", {"-[0000:"}},
    {"lspci", {"Slot:\t", "Class:\t"}},
    {"lspci", {"LnkCap:"}},
});

/// Whether some line starts as lspci's do: "c1:00.0 " or "0000:c1:00.0 ".
bool lists_pci_devices(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    std::string shape(line.substr(0, line.find(' ')));
    for (char& letter : shape) {
      if (is_digit(letter) || (letter >= 'a' && letter <= 'f')) letter = '0';
    }
    // A time such as "00:01.5" has that shape too, but no colon after a class.
    if ((shape == "00:00.0" || shape == "0000:00:00.0") && contains(line, ": ")) return true;
  }
  return false;
}

}  // namespace

std::optional<std::string> describe_other_text(std::string_view text) {
  constexpr std::size_t kBytesExamined = 1 << 20;
  const std::string start = decode_text(text.substr(0, kBytesExamined));
  const auto has = [&](std::string_view mark) { return contains(start, mark); };
  const auto from_tool = [](std::string_view tool) {
    return cat("this is the output of ", tool,
               ", which does not show all that xtopo needs; run `xtopo capture` on that host, or "
               "run a job there with NCCL_TOPO_DUMP_FILE=topo.xml");
  };
  for (const auto& [name, marks] : kOtherTools) {
    if (has(marks[0]) && has(marks[1])) return from_tool(name);
  }
  if (lists_pci_devices(start)) return from_tool("lspci");
  const std::string_view bare = trim(start);
  if (bare.empty() || bare.starts_with('<') || has(std::string_view("\0", 1)) || has("<pci ") ||
      has("<cpu "))
    return {};
  return "this text is no topology file, and has no debug line of RCCL or NCCL; if it is a job's "
         "output, run the job with NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH,NET,P2P,SHM";
}

}  // namespace xtopo
