/* A job of one rank, on this machine or on the topology file given. */
#include <stdio.h>
#include <xtopo/xtopo.h>

static void report(void* context, const xtopo_diagnostic* diagnostic) {
  (void)fprintf(context, "%s: %s\n", diagnostic->where, diagnostic->message);
}

int main(int argc, char** argv) {
  /* With more ranks, set .all_gather too. */
  const xtopo_group group = {.size = sizeof group, .ranks = 1, .report = report, .context = stderr};
  const xtopo_options options = {.size = sizeof options, .input = argc > 1 ? argv[1] : NULL};
  xtopo_comm* comm = NULL;
  xtopo_gpu gpu = {.size = sizeof gpu};
  xtopo_path path = {.size = sizeof path};
  int nic = XTOPO_NONE;

  const int failed = xtopo_create(&group, 0, &options, &comm) || xtopo_get_gpu(comm, 0, &gpu) ||
                     xtopo_get_local_nic(comm, 0, 0, &nic) ||
                     (nic != XTOPO_NONE && xtopo_path_to_nic(comm, 0, nic, &path));
  if (failed) {
    (void)fprintf(stderr, "error: %s\n", xtopo_last_error());
  } else if (nic == XTOPO_NONE) {
    printf("GPU %s has no NIC\n", gpu.bus_id);
  } else {
    printf("GPU %s reaches NIC %d by %s at %g GB/s; GPUDirect is %s\n", gpu.bus_id, nic,
           xtopo_class_name(path.path_class), path.gb_per_s, path.direct ? "on" : "off");
  }
  xtopo_destroy(comm);
  return failed;
}
