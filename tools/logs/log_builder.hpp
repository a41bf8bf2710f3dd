// Gathers parsed messages into a JobLog. It keeps facts, not lines, so its memory grows with the
// size of the job and not with the length of the log.
#pragma once

#include "logs/log_errors.hpp"
#include "logs/log_ranks.hpp"

namespace xtopo {

/// The limit on the estimated memory of the stored facts. It keeps the command under 200 MB.
inline constexpr std::size_t kMaxLogFactBytes = std::size_t{160} << 20;

class LogBuilder {
 public:
  /// Sets the file and line that the following calls refer to. `file` must outlive those calls.
  void move_to(std::string_view file, std::size_t line) {
    file_ = file;
    line_ = line;
  }
  /// These throw Error if the stored facts exceed kMaxLogFactBytes.
  std::size_t add_process(std::string_view host, int pid);
  void add_version(const std::string& version);
  void add(LineSource source, const logged::Message& message);
  /// `before` is the text of the line before the warning's prefix.
  void add_warning(LineSource source, std::string_view before, std::string_view message);
  /// Takes a line that has no prefix. Returns whether it is a fatal error.
  bool add_other_output(std::string_view line);

  JobLog finish(std::string name) &&;

 private:
  static void apply(LineSource /*source*/, std::monostate /*unknown*/) {}
  void apply(LineSource source, const logged::Identity& identity);
  void apply(LineSource source, const logged::Connected& line);
  void apply(LineSource source, logged::RingsConnected);
  void apply(LineSource source, const logged::Ring& ring);
  void apply(LineSource source, logged::ChannelCount count);
  void apply(LineSource source, const logged::SearchResult& result);
  void apply(LineSource source, const logged::SearchChannel& channel);
  void apply(LineSource source, const LoggedProcess& said);
  void apply(LineSource source, logged::PortSpeed port);
  void apply(LineSource source, logged::ErrorReturn line);
  void apply(LineSource source, logged::InUse line);
  void apply(LineSource source, logged::DirectNicPath);
  void apply(LineSource source, logged::TreeStart);
  void apply(LineSource source, logged::TreeLine line);
  void apply(LineSource source, logged::TreeEnd);

  void add_host_gpu(LoggedRank& rank, Rank neighbour, PciAddress gpu);
  void add_network_hop(LoggedRank& rank, const logged::Connected& line);
  void add_setting(const Assignment& setting, Assignments& known);
  void add_nics(const std::map<Dev, LoggedNic>& nics, std::map<Dev, LoggedNic>& known);
  void note_architecture(std::string_view text);
  void complete_nics();
  void drop_tree(RankRecord& record);
  /// If `record` is new, stores its position in the log and charges its memory to the limit.
  RankRecord& charge_if_new(RankRecord& record);
  void charge(std::size_t bytes);
  [[nodiscard]] std::string where() const;

  JobLog log_;
  RankRecords records_;
  ErrorCollector errors_;
  std::vector<std::size_t> lines_by_process_;
  std::map<std::pair<std::string, std::string>, int> port_speeds_;  ///< By host and name.
  std::map<std::string, HostTree> trees_;
  std::map<std::string, std::optional<bool>> gdr_by_host_;
  std::string_view file_;
  std::size_t line_ = 0;
  std::size_t fact_bytes_ = 0;
  std::size_t network_hops_ = 0;
};

}  // namespace xtopo
