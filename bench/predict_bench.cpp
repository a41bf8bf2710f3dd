// One prediction, as a library asks for it on every enqueue.
#include <benchmark/benchmark.h>

#include "base/files.hpp"
#include "xml/topology_file.hpp"
#include "xtopo/predict.hpp"

namespace xtopo {
namespace {

void one_prediction(benchmark::State& state) {
  const Paths paths(read_topology(read_file(XTOPO_SAMPLES "mi300x-spx.xml"), "sample"), {}, {4});
  const Predictor predictor(paths, make_plan(paths));
  unsigned shift = 0;
  for ([[maybe_unused]] auto pass : state)
    benchmark::DoNotOptimize(
        predictor.predict(Collective::all_reduce, std::uint64_t{1} << (++shift % 34)));
}
BENCHMARK(one_prediction);

}  // namespace
}  // namespace xtopo
