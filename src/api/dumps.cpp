#include "api/pipeline.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "plan/channels.hpp"
#include "rccl/graph_files.hpp"
#include "topo/finding_ids.hpp"
#include "xml/topology_file.hpp"

namespace xtopo {
namespace {

Findings write_dump(const LocalView& local, std::string_view setting, const std::string& path,
                    std::string_view text) {
  InputFiles inputs;
  if (local.input) inputs.add(*local.input, file_kind_of(local.host->before_override()));
  add_setting_files(*local.host, inputs);
  if (const std::optional<FileKind> input = inputs.replaced_by(path)) {
    return {{"dump-skipped", Severity::note, cite(local.settings, setting),
             cat("the job read this as ", *input, ", so no dump is written over it"),
             "to get a dump, name another file"}};
  }
  try {
    write_file(path, text);
  } catch (const Error& error) {
    return {{"dump-failed", Severity::warning, cite(local.settings, setting), error.what(),
             "name a file that this rank may write"}};
  }
  return {};
}

}  // namespace

Findings dump_topology(const LocalView& local, Rank rank, const Paths& paths) {
  const Settings& settings = local.settings;
  if (!settings.topo_dump_file || rank != Rank{settings.topo_dump_file_rank}) return {};
  return write_dump(local, "NCCL_TOPO_DUMP_FILE", *settings.topo_dump_file,
                    write_topology(paths.machine()));
}

Findings dump_graphs(const LocalView& local, Rank rank, const Paths& paths, const Plan& plan) try {
  const Settings& settings = local.settings;
  if (!settings.graph_dump_file || rank != Rank{settings.graph_dump_file_rank}) return {};
  return write_dump(local, "NCCL_GRAPH_DUMP_FILE", *settings.graph_dump_file,
                    write_graph_file(graph_file_of(paths, plan)));
} catch (const NoRing& failure) {
  return {{"dump-failed", Severity::warning, cite(local.settings, "NCCL_GRAPH_DUMP_FILE"),
           cat("a graph file cannot hold this job's rings: ", failure.what()), "unset it"}};
}

}  // namespace xtopo
