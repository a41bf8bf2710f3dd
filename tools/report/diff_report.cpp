#include "report/diff_report.hpp"

#include "base/text.hpp"
#include "job/kinds.hpp"
#include "render/json.hpp"

namespace xtopo {

void Grouping::add(std::string name, const Machine& machine) {
  const auto [group, is_new] = positions_.emplace(structure_of(machine), members_.size());
  if (is_new) {
    members_.emplace_back();
    job_.hosts.push_back(make_job(Survey{.machine = machine}).hosts.front());
  }
  members_[group->second].push_back(std::move(name));
  job_.hosts[group->second].count = static_cast<int>(members_[group->second].size());
}

void Grouping::join_unknown_modes() {
  const auto knows_mode = [](const Structure& structure) {
    return std::ranges::any_of(structure.parts, [](const auto& part) {
      return part.second.properties.contains(std::string(kMemoryMode));
    });
  };
  for (auto own = positions_.begin(); own != positions_.end();) {
    const auto alike =
        knows_mode(own->first)
            ? positions_.end()
            : std::ranges::find_if(positions_, [&](const auto& other) {
                return knows_mode(other.first) && differences(own->first, other.first).empty();
              });
    if (alike == positions_.end()) {
      ++own;
      continue;
    }
    const auto [kept, dropped] = std::minmax({own->second, alike->second});
    std::ranges::move(members_[dropped], std::back_inserter(members_[kept]));
    job_.hosts[kept].count += job_.hosts[dropped].count;
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(dropped));
    job_.hosts.erase(job_.hosts.begin() + static_cast<std::ptrdiff_t>(dropped));
    alike->second = kept;
    own = positions_.erase(own);
    for (auto& [structure, position] : positions_) position -= position > dropped ? 1 : 0;
  }
}

DiffReport Grouping::report() && {
  join_unknown_modes();
  const Host& baseline =
      size() > 2 && members_.size() > 1 ? *rank_kinds(job_, 2).front().first : job_.hosts.front();
  const std::size_t first = &baseline - job_.hosts.data();
  const Structure& usual =
      std::ranges::find(positions_, first, &decltype(positions_)::value_type::second)->first;
  DiffReport report{std::vector<DiffReport::ComparedGroup>(members_.size())};
  for (const auto& [structure, group] : positions_)
    report.groups[group] = {std::move(members_[group]), differences(usual, structure)};
  const auto best = report.groups.begin() + static_cast<std::ptrdiff_t>(first);
  std::rotate(report.groups.begin(), best, best + 1);
  std::ranges::stable_sort(
      report.groups.begin() + 1, report.groups.end(), std::greater{},
      [](const DiffReport::ComparedGroup& group) { return group.members.size(); });
  return report;
}

std::string to_text(const DiffReport& report, const Style& style) {
  constexpr std::size_t kListed = 8;
  const std::vector<std::string>& usual = report.groups.at(0).members;
  if (report.groups.size() == 1) return cat("All ", usual.size(), " have the same structure.\n");
  std::string text = usual.size() == 1
                         ? cat("Compared with ", usual.front(), ":\n")
                         : wrap(cat(usual.size(), " are alike: ", join_some(usual, kListed)));
  for (const DiffReport::ComparedGroup& group : std::span(report.groups).subspan(1)) {
    text += '\n' + style.bold(join_some(group.members, kListed)) + '\n';
    for (const Difference& difference : group.differences) text += wrap(cat("  ", difference), 4);
  }
  return text;
}

std::string to_json(const DiffReport& report) {
  Json groups = Json::array();
  for (const DiffReport::ComparedGroup& group : report.groups) {
    Json details = Json::array();
    for (const Difference& difference : group.differences) {
      details.push_back({{"kind", to_string(difference.kind)},
                         {"device", difference.device},
                         {"property", difference.property},
                         {"peer", difference.peer},
                         {"before", difference.before},
                         {"after", difference.after}});
    }
    groups.push_back({{"members", group.members},
                      {"differences", texts_of(group.differences)},
                      {"details", details}});
  }
  return report_text({{"groups", groups}});
}

}  // namespace xtopo
