// Device names, and the rails of ports.
#include "support/testing.hpp"
#include "topo/device_name.hpp"

namespace xtopo {
namespace {

TEST(DeviceName, IsReadAsItIsWritten) {
  for (const char* text : {"gpu3", "nic0", "cpu-1", "host12:gpu0"})
    EXPECT_EQ(to_string(DeviceName::parse(text).value()), text);
  EXPECT_EQ(DeviceName::parse(" GPU3"), DeviceName::parse("gpu3"));
  for (const char* text : {"", "gpu", "3", "gpu3x", "host:gpu3", "host1", "host1:"})
    EXPECT_FALSE(DeviceName::parse(text)) << text;
}

TEST(Endpoint, PortsAreOnOneRailOnlyByNameOrByAGivenRail) {
  const ByNic<Endpoint> ports = endpoints_of(machine_with(R"(
    <pci busid="1:0.0"><nic><net name="a0" dev="0" guid="7" port="1"/><net name="a1" dev="1" guid="7" port="2"/></nic></pci>
    <pci busid="2:0.0"><nic><net name="b" dev="2" guid="7" port="1"/></nic></pci>
    <pci busid="3:0.0"><nic><net name="c" dev="3" rail="5" plane="0"/></nic></pci>
    <pci busid="4:0.0"><nic><net name="d" dev="4" rail="5" plane="0"/></nic></pci>)"));
  EXPECT_TRUE(can_talk(ports[0_nic], ports[1_nic]));
  EXPECT_FALSE(on_one_rail(ports[0_nic], ports[1_nic]));
  EXPECT_NE(ports[0_nic].rail, ports[2_nic].rail);
  EXPECT_TRUE(on_one_rail(ports[3_nic], ports[4_nic]));
}

TEST(Endpoint, LikeHostsHaveTheSameRailsWhateverTheirNumbersAndSerials) {
  sim::Host other = sim::mesh_node(2);
  other.name = "another";
  other.nics.erase(other.nics.begin());
  EXPECT_EQ(endpoints_of(machine_of(other))[0_nic].rail,
            endpoints_of(machine_of(sim::mesh_node(2)))[1_nic].rail);
}

}  // namespace
}  // namespace xtopo
