#include "support/testing.hpp"
#include "topo/settings_sources.hpp"

namespace xtopo {
namespace {

TEST(Settings, LevelsAreNamesOrOldNumbers) {
  EXPECT_EQ(settings_of({"NCCL_P2P_LEVEL=XGMI"}).p2p_level, PathClass::xgmi);
  EXPECT_EQ(settings_of({"NCCL_P2P_LEVEL=2"}).p2p_level, PathClass::pxb);
  EXPECT_EQ(settings_of({"NCCL_NET_GDR_LEVEL=9"}).net_gdr_level, PathClass::sys);
}

TEST(Settings, AValueThatRcclIgnoresIsIgnoredAndReported) {
  for (const char* line :
       {"NCCL_P2P_LEVEL=NVL", "NCCL_P2P_LEVEL=pxb", "NCCL_NETDEVS_POLICY=MAX:0"}) {
    const Settings settings = settings_of({line});
    EXPECT_THAT(settings.in_effect, IsEmpty()) << line;
    EXPECT_THAT(ids(settings.findings), ElementsAre("setting-ignored")) << line;
  }
}

TEST(Settings, TheFirstAssignmentWinsAndKnowsItsOrigin) {
  const Settings settings = make_settings(parse_configuration(
      "NCCL_NVB_DISABLE=1\n# NCCL_P2P_LEVEL=LOC\nNCCL_P2P_LEVEL=PIX\nNCCL_P2P_LEVEL=SYS\n"
      "HIP_VISIBLE_DEVICES=0",
      "rccl.conf"));
  EXPECT_TRUE(settings.nvb_disable);
  EXPECT_EQ(cite(settings, "NCCL_P2P_LEVEL"), "NCCL_P2P_LEVEL=PIX (rccl.conf:3)");
  EXPECT_FALSE(settings.hip_visible_devices);
}

}  // namespace
}  // namespace xtopo
