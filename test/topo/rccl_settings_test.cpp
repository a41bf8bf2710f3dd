// Settings are read as RCCL reads them, even where that is not what the user meant.
#include "support/testing.hpp"
#include "topo/settings_sources.hpp"

namespace xtopo {
namespace {

Settings from_file(std::string_view text) {
  return make_settings(parse_configuration(text, "rccl.conf"));
}

TEST(RcclSettings, NumbersAreReadAsCDoes) {
  EXPECT_EQ(settings_of({"NCCL_MAX_NCHANNELS=0x10 # why"}).max_nchannels, 16);
  EXPECT_EQ(settings_of({"NCCL_MAX_NCHANNELS=0"}).max_nchannels, 1);
  EXPECT_TRUE(settings_of({"NCCL_IB_DISABLE=2"}).ib_disable);
  EXPECT_FALSE(settings_of({"NCCL_P2P_DISABLE=2"}).p2p_disable);
  EXPECT_THAT(settings_of({"NCCL_IB_DISABLE=2", "NCCL_MIN_NCHANNELS=-2"}).findings, IsEmpty());
}

TEST(RcclSettings, AWordIsZeroAndIsReported) {
  const Settings settings = settings_of({"NCCL_NET_GDR_READ=true"});
  EXPECT_FALSE(settings.net_gdr_read);
  EXPECT_THAT(said(settings.findings, "setting-misread"), HasSubstr("as 0"));
}

TEST(RcclSettings, ALineThatRcclIgnoresHasNoEffectAndIsReported) {
  for (const std::string& line : std::to_array<std::string>(
           {"export NCCL_P2P_DISABLE=1", "NCCL_P2P_DISABLE = 1", " NCCL_P2P_DISABLE=1",
            cat(kByteOrderMark, "NCCL_P2P_DISABLE=1")})) {
    EXPECT_FALSE(from_file(line).p2p_disable) << line;
    EXPECT_THAT(said(from_file(line).findings, "setting-ignored"), HasSubstr("rccl.conf:1"))
        << line;
  }
  EXPECT_THAT(from_file("# NCCL_P2P_DISABLE=1").findings, IsEmpty());
}

TEST(RcclSettings, ACarriageReturnSpoilsTextButNotNumbers) {
  const Settings settings =
      from_file("NCCL_P2P_DISABLE=1\r\nNCCL_P2P_LEVEL=PXB\r\nNCCL_IB_HCA=mlx5\r\n");
  EXPECT_TRUE(settings.p2p_disable);
  EXPECT_EQ(settings.p2p_level, std::nullopt);
  EXPECT_THAT(ids(settings.findings), ElementsAre("setting-misread", "setting-ignored"));
}

}  // namespace
}  // namespace xtopo
