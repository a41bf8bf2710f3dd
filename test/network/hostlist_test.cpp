#include "network/network.hpp"

#include <random>

#include "support/testing.hpp"

namespace xtopo {
namespace {

std::string expansion(std::string_view list) { return join(expand_hostlist(list, "list"), " "); }

TEST(Hostlist, ExpandsAsSlurmDoes) {
  EXPECT_EQ(expansion("n[01-03,12],login"), "n01 n02 n03 n12 login");
  EXPECT_EQ(expansion("n[8-10]"), "n8 n9 n10");
  EXPECT_EQ(expansion("r[1-2]n[0-1]-ib"), "r1n0-ib r1n1-ib r2n0-ib r2n1-ib");
  EXPECT_EQ(expansion(" a b,,c\r\n[1]\n"), "a b c 1");
  EXPECT_EQ(expansion(""), "");
}

TEST(Hostlist, RefusesMalformedAndHugeLists) {
  const auto refusal = [](std::string_view list) { return error_from([&] { expansion(list); }); };
  EXPECT_EQ(refusal("n[3-1]"), "list: the hostlist \"n[3-1]\" has the bad range \"3-1\"");
  for (const char* list : {"n[]", "n[a]", "n[0x1]", "n[1-]", "n[[1]]", "n[99999999999999999999]"})
    EXPECT_THAT(refusal(list), HasSubstr("bad range")) << list;
  EXPECT_THAT(refusal("n[1"), HasSubstr("has a [ with no ]"));
  EXPECT_THAT(refusal("n1]"), HasSubstr("has a ] with no ["));
  for (const char* list : {"n[0-999999999999]", "a[0-999]b[0-999]", "a[1-150000],b[1-150000]"})
    EXPECT_THAT(refusal(list), HasSubstr("limit of 200000 names")) << list;
  EXPECT_THAT(refusal(std::string(255, 'n') + "[1]"), HasSubstr("limit of 255 bytes"));
}

TEST(Hostlist, CompressesWithoutReordering) {
  EXPECT_EQ(compress_hostlist(expand_hostlist("n09,n10,n11,n03,a,a,b1-ib,b2-ib,n7", "")),
            "n[09-11,03],a,a,b[1-2]-ib,n7");
  std::mt19937 random(6);
  for (int round = 0; round < 500; ++round) {
    std::vector<std::string> names(random() % 12);
    for (std::string& name : names) {
      for (int letters = 1 + random() % 3; letters > 0; --letters) name += "n0019"[random() % 5];
    }
    EXPECT_EQ(expand_hostlist(compress_hostlist(names), ""), names);
  }
}

}  // namespace
}  // namespace xtopo
