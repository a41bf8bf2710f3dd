// One walk over a Profile's members serves both ways. It reuses the XML schema's lists of them, and
// adds those that a file has no place for.
#include "api/profile.hpp"

#include <algorithm>
#include <cstring>

#include "xml/schema.hpp"

namespace xtopo {
namespace {

/// `Copy` moves some bytes of a value to or from the wire.
template <typename Copy>
class Walk {
 public:
  explicit Walk(Copy copy) : copy_(copy) {}

  void operator()(auto&... values) { (visit(values), ...); }

 private:
  template <typename T>
    requires std::is_scalar_v<T>
  void visit(T& value) {
    copy_(&value, sizeof value);
  }

  void resize(auto& items) {
    auto size = static_cast<std::uint32_t>(items.size());
    visit(size);
    items.resize(size);
  }

  void visit(std::string& text) {
    resize(text);
    copy_(text.data(), text.size());
  }

  template <typename T>
  void visit(std::vector<T>& items) {
    resize(items);
    for (T& item : items) visit(item);
  }

  template <typename T>
  void visit(std::optional<T>& value) {
    bool present = value.has_value();
    visit(present);
    if (present) visit(value ? *value : value.emplace());
  }

  void attributes(auto& element) {
    fields(element, [&](auto /*name*/, auto& member, auto /*kind*/) { visit(member); });
  }

  void visit(PciAddress& at) { (*this)(at.domain, at.bus, at.device, at.function); }
  void visit(Place& place) { (*this)(place.cpu, place.pci); }
  void visit(Attribute& attribute) { (*this)(attribute.name, attribute.value); }
  void visit(Markup& markup) { visit(markup.unknown); }
  void visit(Assignment& given) { (*this)(given.name, given.value, given.origin); }
  void visit(HiddenLink& link) { (*this)(link.kfd_node, link.count); }
  void visit(Fabric& fabric) { attributes(fabric); }
  void visit(SwitchLink& link) { attributes(link); }
  void visit(C2cLink& link) { attributes(link); }

  void visit(Cpu& cpu) {
    attributes(cpu);
    visit(cpu.markup);
  }

  void visit(PciDevice& pci) {
    attributes(pci);
    (*this)(pci.parent, pci.switch_links, pci.markup);
  }

  void visit(PeerLink& link) {
    attributes(link);
    std::optional<Fabric> fabric;
    if (link.fabric) fabric = *link.fabric;
    (*this)(link.kind, link.assumed, fabric);
    if (fabric && !link.fabric) link.fabric = std::make_shared<Fabric>(*fabric);
  }

  void visit(Gpu& gpu) {
    attributes(gpu);
    DriverFacts& driver = gpu.driver;
    (*this)(gpu.pci, gpu.links, gpu.c2c, gpu.markup, driver.kfd_node, driver.fabric,
            driver.hidden_links);
  }

  void visit(Nic& nic) {
    attributes(nic);
    (*this)(nic.parent, nic.markup);
  }

  void visit(Profile& profile) {
    Machine& machine = profile.description;
    (*this)(machine.cpus, machine.pci, machine.gpus, machine.nics, machine.hyper_v, profile.rules);
  }

  Copy copy_;
};

Rank rank_of(const Profile& profile) { return profile.description.gpus.at(0).rank.value(); }

}  // namespace

std::vector<std::byte> encode(Profile profile) {
  std::vector<std::byte> bytes;
  Walk([&](const void* value, std::size_t size) {
    const auto* const first = static_cast<const std::byte*>(value);
    bytes.insert(bytes.end(), first, first + size);
  })(profile);
  return bytes;
}

Profile decode(std::span<const std::byte> bytes) {
  Profile profile;
  Walk([&](void* value, std::size_t size) {
    if (size > bytes.size()) throw std::logic_error("a rank's description is cut short");
    std::memcpy(value, bytes.data(), size);
    bytes = bytes.subspan(size);
  })(profile);
  return profile;
}

void require_same_rules(const Profile& first, const Profile& second) {
  const auto [one, other] =
      std::ranges::mismatch(first.rules, second.rules, {}, &Assignment::value, &Assignment::value);
  if (one == first.rules.end()) return;
  throw Error(cat("ranks ", rank_of(first), " and ", rank_of(second)),
              cat(one->name, " is ", one->value, " for one and ", other->value,
                  " for the other; ranks that plan together need the same"));
}

}  // namespace xtopo
