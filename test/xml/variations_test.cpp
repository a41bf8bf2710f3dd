// A file as people save or type it must read as the clean one does.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/files.hpp"
#include "support/command.hpp"
#include "topo/pci.hpp"
#include "xml/graph_file.hpp"

namespace xtopo {
namespace {

using Change = std::function<std::string(const std::string&)>;

Change swapping(const std::string& from, const std::string& to) {
  return [=](const std::string& text) {
    return text.find(from) == std::string::npos ? text : replaced(text, from, to);
  };
}

/// Changes the value of every attribute whose name ends in `name`.
Change on_values(const std::string& name, const Change& change) {
  return [=](const std::string& text) {
    std::string out;
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = text.find(name + "=\"", copied)) != std::string::npos;) {
      at += name.size() + 2;
      const std::size_t end = text.find('"', at);
      out += text.substr(copied, at - copied) + change(text.substr(at, end - at)) + '"';
      copied = end + 1;
    }
    return out + text.substr(copied);
  };
}

Change on_addresses(const Change& change) {
  return [=](const std::string& text) {
    return on_values("busid", change)(on_values("target", change)(text));
  };
}

Change speeds_as(const std::function<std::string(double gt_per_s, int generation)>& spell) {
  return on_values("link_speed", [=](const std::string& text) {
    const double speed = parse_link_speed(text);
    return speed == 0 ? text
                      : spell(speed, speed < 8 ? static_cast<int>(speed / 2.5) : std::ilogb(speed));
  });
}

Change utf16(bool big_endian) {
  return [=](const std::string& text) {
    std::string out = big_endian ? "\xfe\xff" : "\xff\xfe";
    for (const char letter : text)
      out += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
    return out;
  };
}

std::string upper(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

const std::map<std::string, Change> kVariations = {
    {"declaration",
     [](const std::string& text) { return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + text; }},
    {"BOM", [](const std::string& text) { return "\xef\xbb\xbf" + text; }},
    {"UTF-16LE", utf16(false)},
    {"UTF-16BE", utf16(true)},
    {"CRLF", swapping("\n", "\r\n")},
    {"CR", swapping("\n", "\r")},
    {"one line", swapping("\n", "")},
    {"tabs", swapping("  ", "\t")},
    {"single quotes", swapping("\"", "'")},
    {"comments", swapping(">\n", "><!-- <gpu dev=\"9\"/> -->\n")},
    {"attributes over lines", swapping("\" ", "\"\n   ")},
    {"spaces around =", swapping("=\"", " = \"")},
    {"spaces around values",
     on_values("", [](const std::string& value) { return ' ' + value + ' '; })},
    {"upper-case bus ids", on_addresses(upper)},
    {"bus ids with no domain", on_addresses([](const std::string& id) {
       return id.starts_with("0000:") ? id.substr(5) : id;
     })},
    {"bus ids of eight digits",
     on_addresses([](const std::string& id) { return id.find(':') == 4 ? "0000" + id : id; })},
    {"16GT/s", speeds_as([](double speed, int) { return cat(speed, "GT/s"); })},
    {"16 gt/s pcie", speeds_as([](double speed, int) { return cat(speed, " gt/s pcie"); })},
    {"16", speeds_as([](double speed, int) { return cat(speed); })},
    {"Gen4", speeds_as([](double, int generation) { return cat("Gen", generation); })},
    {"PCIe 4.0", speeds_as([](double, int generation) { return cat("PCIe ", generation, ".0"); })},
    {"PCIe Gen 4 (16 GT/s)", speeds_as([](double speed, int generation) {
       return cat("PCIe Gen ", generation, " (", speed, " GT/s)");
     })},
};

std::string rewritten(const std::string& text) {
  if (text.find("<graphs") != std::string::npos ||
      text.find(std::string("<\0g\0r", 5)) != std::string::npos)
    return write_graph_file(read_graph_file(text, "f"));
  const Machine machine = read_topology(text, "f");
  return write_topology(machine) + ::testing::PrintToString(ids(machine.findings));
}

int try_variations(const std::string& directory) {
  int tried = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    // The largest add time, and no other kind of value.
    if (entry.path().extension() != ".xml" || entry.file_size() > 100'000) continue;
    const std::string text = read_file(entry.path());
    const std::string expected = rewritten(text);
    for (const auto& [name, change] : kVariations) {
      std::string got;
      EXPECT_EQ(error_from([&, &vary = change] { got = rewritten(vary(text)); }), "no error")
          << name << " of " << entry;
      EXPECT_TRUE(got == expected) << name << " of " << entry;
      ++tried;
    }
  }
  ::testing::Test::RecordProperty("variations", tried);
  return tried;
}

TEST(Variations, OfTheSamplesChangeNothing) {
  EXPECT_GT(try_variations(XTOPO_SOURCE "/topo_files"), 0);
}

TEST_F(Corpus, VariationsChangeNothing) { EXPECT_GT(try_variations(path("")), 0); }

TEST(Variations, KeepLineNumbers) {
  const std::string text =
      "<system version=\"2\">\n<cpu>\n<pci busid=\"1:0.0\" "
      "link_width=\"four\"/>\n</cpu>\n</system>\n";
  for (const char* name : {"BOM", "UTF-16LE", "UTF-16BE", "CRLF", "CR"})
    EXPECT_THAT(error_from([&] { rewritten(kVariations.at(name)(text)); }),
                HasSubstr("f:3: link_width=\"four\""))
        << name;
}

TEST(Truncation, AtAnyByteIsAnErrorWithALine) {
  const std::string text = read_file(XTOPO_SOURCE "/topo_files/pcie-only.xml");
  for (std::size_t length = 0; length + 1 < text.size(); ++length)
    EXPECT_THAT(error_from([&] { read_topology(text.substr(0, length), "f"); }),
                ::testing::ContainsRegex("^f:[0-9]+: .*(ends too soon|empty)"))
        << length;
}

}  // namespace
}  // namespace xtopo
