#include "common.h"

#include <stdio.h>
#include <stdlib.h>

static const double kBytesPerUs = 1000; /* At 1 GB/s. */
static const double kRounding = 1e-6;

void fail(const char* message) {
  (void)fflush(stdout);
  (void)fprintf(stderr, "error: %s\n", message);
  _Exit(1);
}

void require(int holds, const char* message) {
  if (!holds) fail(message);
}

void check(xtopo_result result) { require(result == XTOPO_OK, xtopo_last_error()); }

void* allocate(size_t count, size_t size) {
  void* memory = calloc(count > 0 ? count : 1, size);
  require(memory != NULL, "out of memory");
  return memory;
}

static int ranks_in(const char* argument) {
  char* end = NULL;
  const long ranks = strtol(argument, &end, 10);
  require(*end == '\0' && ranks > 0 && ranks <= 1024, "RANKS must be a number from 1 to 1024");
  return (int)ranks;
}

int ranks_in_arguments(int argc, char** argv) {
  require(argc > 1 && argc % 2 == 1, "the arguments are FILE RANKS [FILE RANKS]...");
  int ranks = 0;
  for (int i = 2; i < argc; i += 2) ranks += ranks_in(argv[i]);
  return ranks;
}

static void report(void* context, const xtopo_diagnostic* diagnostic) {
  (void)context;
  (void)fprintf(stderr, "%s: %s\n", diagnostic->where, diagnostic->message);
}

xtopo_comm* join_simulated_hosts(xtopo_group group, int argc, char** argv) {
  require(ranks_in_arguments(argc, argv) == group.ranks, "the RANKS must add up to the job's");
  char** host = argv + 1;
  int device = group.rank;
  for (; device >= ranks_in(host[1]); host += 2) device -= ranks_in(host[1]);

  char id[32];
  (void)snprintf(id, sizeof id, "NCCL_HOSTID=%d", group.rank - device);
  const char* const settings[] = {id, NULL};
  const xtopo_options options = {.size = sizeof options, .input = host[0], .settings = settings};
  if (group.rank == 0) group.report = report;
  xtopo_comm* comm = NULL;
  check(xtopo_create(&group, device, &options, &comm));
  return comm;
}

int domain_of(const xtopo_comm* comm, int rank) {
  xtopo_whereabouts whereabouts = {.size = sizeof whereabouts};
  check(xtopo_get_whereabouts(comm, rank, &whereabouts));
  return whereabouts.domain;
}

/* Returns whether the wires allow more than the rating. */
static int compare(const char* name, double bytes, double wire_us, double rated) {
  const double allowed = bytes / wire_us / kBytesPerUs;
  const int more = allowed > rated * (1 + kRounding);
  require(wire_us > 0, "nothing crossed a wire");
  if (more || allowed < rated * (1 - kRounding)) {
    printf("%s: the wires allow %g GB/s, and the rating is %g\n", name, allowed, rated);
    require(more, "the traffic loads a wire more than the rating said");
  } else {
    printf("%s: the wires allow %g GB/s, as rated\n", name, allowed);
  }
  return more;
}

void compare_rings_with_rating(const xtopo_comm* comm, double bytes, double wire_us) {
  xtopo_summary summary = {.size = sizeof summary};
  check(xtopo_get_summary(comm, &summary));
  const double bytes_per_hop = bytes * 2 * (summary.ranks - 1) / summary.ranks;
  /* Whatever the wires allow, a rating is capped if a hop between GPUs is not direct XGMI. */
  if (compare("Rings", bytes_per_hop, wire_us, summary.ring_gb_per_s))
    require(summary.between_gpus > XTOPO_XGMI, "the rings are rated below what their wires allow");
}

/* The wires may allow more: every host is rated as if it had the busiest place in the trees. */
void compare_trees_with_rating(const xtopo_comm* comm, double bytes, double wire_us) {
  xtopo_summary summary = {.size = sizeof summary};
  check(xtopo_get_summary(comm, &summary));
  compare("Trees", bytes, wire_us, summary.tree_gb_per_s);
}
