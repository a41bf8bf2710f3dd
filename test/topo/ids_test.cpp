#include "base/text.hpp"
#include "support/testing.hpp"
#include "topo/cpu_set.hpp"
#include "topo/pci.hpp"

namespace xtopo {
namespace {

constexpr PciAddress kGpu{0, 0x0c, 0, 0};

TEST(PciAddress, ReadsWhatPeopleType) {
  for (const char* text :
       {"0000:0c:00.0", "0000:0C:00.0", "0c:00.0", "0:c:0.0", "00000000:0C:00.0"}) {
    EXPECT_EQ(PciAddress::parse(text), kGpu) << text;
  }
  EXPECT_EQ(to_string(PciAddress::parse("10000:e1:00.0").value()), "10000:e1:00.0");
}

TEST(PciAddress, RefusesAnythingElse) {
  for (const char* text : {"", "0c", "00.0", "0c:00", "0c:00.", "0:100:00.0", "0:0:0:0.0",
                           "0:0:0:0:0", "0c:00.0x", "0c.00.0", "-1:00.0"}) {
    EXPECT_FALSE(PciAddress::parse(text)) << text;
  }
}

TEST(PackedId, CarriesEightPartitionsAboveTheBusId) {
  EXPECT_EQ(packed_id(kGpu, {}), 0xc000U);
  EXPECT_EQ(packed_id(kGpu, 0), 0x100000c000U);
  EXPECT_EQ(packed_id(kGpu, 7), 0xf00000c000U);
  EXPECT_EQ(packed::kOverlay, 0xf000000000U);
}

TEST(PackedId, LeavesEveryOtherFieldIntact) {
  const PciAddress widest{0xffff, 0xff, 0x1f, 7};
  for (int partition = 0; partition < kMaxPartitions; ++partition) {
    EXPECT_EQ(packed_id(widest, partition, 0xabcd, 0x12) & ~packed::kOverlay, 0x12abcd0ffffff1f7U);
  }
}

TEST(PackedId, RefusesWhatDoesNotFit) {
  EXPECT_THAT(error_from([] { packed_id({0x10000, 1, 0, 0}, {}); }),
              HasSubstr("domain above 0xffff"));
  EXPECT_THAT(error_from([] { packed_id(kGpu, 8); }), HasSubstr("partition 8"));
  EXPECT_THAT(error_from([] { packed_id(kGpu, {}, 0, 256); }), HasSubstr("host 256"));
}

TEST(LinkSpeed, TakesAnySpelling) {
  for (const char* text : {"16.0 GT/s PCIe", "16 GT/s", "16GT/s", "16,0 gt/s", "16", "Gen4",
                           "gen 4", "PCIe 4.0", "PCIe Gen4 x16"}) {
    EXPECT_EQ(parse_link_speed(text), 16) << text;
  }
  for (const char* text : {"", "Unknown", "17 GT/s", "16 GB/s", "Gen9"})
    EXPECT_EQ(parse_link_speed(text), 0) << text;
}

TEST(Printable, EscapesControlsAndBrokenUtf8) {
  EXPECT_EQ(printable("caf\xc3\xa9 \xf0\x9f\x98\x80"), "caf\xc3\xa9 \xf0\x9f\x98\x80");
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff\xc3"), R"(a\x1b[2J\x0a\xc2\x9b\xff\xc3)");
}

TEST(CpuSet, ReadsMasksAndLists) {
  EXPECT_EQ(to_list(cpus_from_mask("00000001,0000000f").value()), "0-3,32");
  EXPECT_EQ(cpus_from_mask("3", 64), cpus_from_list("64-65"));
  EXPECT_FALSE(cpus_from_mask("ff,,ff"));
  EXPECT_FALSE(cpus_from_list("0-4000000000"));
}

}  // namespace
}  // namespace xtopo
