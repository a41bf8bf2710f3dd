#include "mpi_collectives.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

enum { TAG_IN_ORDER, TAG_TO_RELAY, TAG_OF_FIRST_STEP };

typedef struct Span {
  long* values;
  int count;
} Span;

/* One of `parts` nearly equal parts. */
static Span part_of(Span whole, int index, int parts) {
  const long start = (long)whole.count * index / parts;
  const long end = (long)whole.count * (index + 1) / parts;
  return (Span){whole.values + start, (int)(end - start)};
}

static void add(Span sum, const long* values) {
  for (int i = 0; i < sum.count; ++i) sum.values[i] += values[i];
}

static void send_to(Job* job, int to, int nic, int tag, Span data) {
  MPI_Send(data.values, data.count, MPI_LONG, to, tag, MPI_COMM_WORLD);
  count_sent(job, to, nic, data.count);
}

static void receive_from(Job* job, int from, int nic, int tag, Span data) {
  MPI_Status status;
  MPI_Recv(data.values, data.count, MPI_LONG, from, tag, MPI_COMM_WORLD, &status);
  count_received(job, status.MPI_SOURCE, nic, data.count);
}

static xtopo_seat seat_in(const Job* job, int channel) {
  xtopo_seat seat = {.size = sizeof seat};
  check(xtopo_get_seat(job->comm, job->rank, channel, &seat));
  return seat;
}

/* ---- Rings ---- */

/* Some ranks in a cycle, this one among them. */
typedef struct Ring {
  int* ranks;
  int size;
  int send_nic;
  int receive_nic;
  int lane; /* If several rings share the data, each carries its own lane of every part. */
  int lanes;
} Ring;

static Ring planned_ring(const Job* job, int channel) {
  const xtopo_seat seat = seat_in(job, channel);
  const Ring ring = {.ranks = allocate(job->ranks, sizeof(int)),
                     .size = job->ranks,
                     .send_nic = seat.send_nic,
                     .receive_nic = seat.receive_nic,
                     .lanes = 1};
  check(xtopo_get_ring(job->comm, channel, ring.ranks, ring.size));
  return ring;
}

/* The member that is `steps` before this rank. */
static int behind(const Job* job, const Ring* ring, int steps) {
  int position = 0;
  while (ring->ranks[position] != job->rank) ++position;
  return ring->ranks[(position - steps + ring->size) % ring->size];
}

/* The part that a member sums. Parts go in rank order, whatever the ring's. */
static Span owned_by(int rank, const Ring* ring, Span data) {
  int lower = 0;
  for (int i = 0; i < ring->size; ++i) lower += ring->ranks[i] < rank;
  return part_of(part_of(data, lower, ring->size), ring->lane, ring->lanes);
}

static void pass_on(Job* job, const Ring* ring, Span leaving, Span arriving) {
  const int next = behind(job, ring, -1);
  const int previous = behind(job, ring, 1);
  MPI_Sendrecv(leaving.values, leaving.count, MPI_LONG, next, TAG_IN_ORDER, arriving.values,
               arriving.count, MPI_LONG, previous, TAG_IN_ORDER, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  count_sent(job, next, ring->send_nic, leaving.count);
  count_received(job, previous, ring->receive_nic, arriving.count);
}

static void reduce_scatter(Job* job, const Ring* ring, Span data) {
  long* arrived = allocate(data.count / ring->size + 1, sizeof *arrived);
  for (int step = 1; step < ring->size; ++step) {
    const Span sum = owned_by(behind(job, ring, step + 1), ring, data);
    pass_on(job, ring, owned_by(behind(job, ring, step), ring, data), (Span){arrived, sum.count});
    add(sum, arrived);
  }
  free(arrived);
}

static void all_gather(Job* job, const Ring* ring, Span data) {
  for (int step = 0; step + 1 < ring->size; ++step)
    pass_on(job, ring, owned_by(behind(job, ring, step), ring, data),
            owned_by(behind(job, ring, step + 1), ring, data));
}

static void ring_all_reduce(Job* job, int channel, Span data) {
  const Ring ring = planned_ring(job, channel);
  reduce_scatter(job, &ring, data);
  all_gather(job, &ring, data);
  free(ring.ranks);
}

/* ---- Rings inside each domain, and then across them ---- */

/* Runs `pass` on all the rings that xtopo plans for this rank's domain by itself. */
static void inside_domain(Job* job, void (*pass)(Job*, const Ring*, Span), Span data) {
  xtopo_summary domain = {.size = sizeof domain};
  check(xtopo_get_summary(job->domain, &domain));
  Ring ring = {
      .ranks = allocate(domain.ranks, sizeof(int)), .size = domain.ranks, .lanes = domain.channels};
  for (; ring.lane < ring.lanes; ++ring.lane) {
    check(xtopo_get_ring(job->domain, ring.lane, ring.ranks, ring.size));
    for (int i = 0; i < ring.size; ++i)
      check(xtopo_get_parent_rank(job->domain, ring.ranks[i], &ring.ranks[i]));
    pass(job, &ring, data);
  }
  free(ring.ranks);
}

/* The part that a rank sums for its domain. */
static Span owned_in_domain(const Job* job, int rank, Span data) {
  int lower = 0;
  int members = 0;
  for (int other = 0; other < job->ranks; ++other) {
    if (domain_of(job->comm, other) != domain_of(job->comm, rank)) continue;
    lower += other < rank;
    ++members;
  }
  return part_of(data, lower, members);
}

/* Leaves in `ring` the rank of each domain that owns the first value of `rest`, and returns as much
 * of `rest` as they all own. Domains of different sizes cut the data in different places. */
static Span keep_owners(const Job* job, Ring* ring, Span data, Span rest) {
  int owners = 0;
  for (int i = 0; i < ring->size; ++i) {
    const Span owned = owned_in_domain(job, ring->ranks[i], data);
    const int left = (int)(owned.values + owned.count - rest.values);
    if (owned.values > rest.values || left <= 0) continue;
    ring->ranks[owners++] = ring->ranks[i];
    if (left < rest.count) rest.count = left;
  }
  ring->size = owners;
  return rest;
}

static void across_domains(Job* job, int channel, int channels, Span data) {
  for (Span rest = owned_in_domain(job, job->rank, data); rest.count > 0;) {
    Ring ring = planned_ring(job, channel % job->summary.channels);
    const Span piece = keep_owners(job, &ring, data, rest);
    check(xtopo_get_local_nic(job->comm, job->rank, channel, &ring.send_nic));
    ring.receive_nic = ring.send_nic;
    reduce_scatter(job, &ring, part_of(piece, channel, channels));
    all_gather(job, &ring, part_of(piece, channel, channels));
    free(ring.ranks);
    rest = (Span){rest.values + piece.count, rest.count - piece.count};
  }
}

int can_run(const Job* job, xtopo_algorithm algorithm) {
  if (algorithm != XTOPO_HIERARCHICAL) return 1;
  int nic = XTOPO_NONE;
  check(xtopo_get_local_nic(job->comm, job->rank, 0, &nic));
  int all_have_nics = nic != XTOPO_NONE;
  MPI_Allreduce(MPI_IN_PLACE, &all_have_nics, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  return all_have_nics;
}

static void hierarchical_all_reduce(Job* job, int channels, Span data) {
  inside_domain(job, reduce_scatter, data);
  for (int channel = 0; channel < channels; ++channel) across_domains(job, channel, channels, data);
  inside_domain(job, all_gather, data);
}

/* ---- Trees ---- */

/* Each half goes up its own tree, and down again. */
static void tree_all_reduce(Job* job, int channel, Span data) {
  const xtopo_seat seat = seat_in(job, channel);
  long* arrived = allocate(data.count / 2 + 1, sizeof *arrived);
  for (int tree = 0; tree < 2; ++tree) {
    const Span half = part_of(data, tree, 2);
    const int* children = seat.children[tree];
    for (int c = 0; c < 3 && children[c] != XTOPO_NONE; ++c) {
      receive_from(job, children[c], seat.tree_nic, TAG_IN_ORDER, (Span){arrived, half.count});
      add(half, arrived);
    }
    if (seat.parent[tree] != XTOPO_NONE) {
      send_to(job, seat.parent[tree], seat.tree_nic, TAG_IN_ORDER, half);
      receive_from(job, seat.parent[tree], seat.tree_nic, TAG_IN_ORDER, half);
    }
    for (int c = 0; c < 3 && children[c] != XTOPO_NONE; ++c)
      send_to(job, children[c], seat.tree_nic, TAG_IN_ORDER, half);
  }
  free(arrived);
}

/* ---- Every rank to every rank ---- */

/* One channel of one round. Its tag tells a receiver which data a relay has brought. */
typedef struct Step {
  int round;
  int channel;
  int tag;
} Step;

static xtopo_route route_of(const Job* job, int from, int to, int channel) {
  xtopo_route route = {.size = sizeof route};
  check(xtopo_get_route(job->comm, from, to, channel, &route));
  return route;
}

/* Where data goes next, and the tag that it carries. */
typedef struct Stop {
  int rank;
  int tag;
} Stop;

/* The first stop in the receiver's domain. A rank may be the relay of several receivers in one
 * step, so each receiver of a domain has tags of its own. */
static Stop entry_of(const Job* job, Step step, int to, xtopo_route route) {
  if (route.receive_relay == XTOPO_NONE) return (Stop){to, step.tag};
  int member = 0;
  for (int rank = 0; rank <= to; ++rank)
    member += domain_of(job->comm, rank) == domain_of(job->comm, to);
  return (Stop){route.receive_relay,
                step.tag + member * job->ranks * job->summary.p2p_channels_per_peer};
}

static void start_send(Job* job, Stop stop, int nic, Span data, MPI_Request* request) {
  MPI_Isend(data.values, data.count, MPI_LONG, stop.rank, stop.tag, MPI_COMM_WORLD, request);
  count_sent(job, stop.rank, nic, data.count);
}

/* Passes on what the other ranks of this domain send through this one, and then what they receive
 * through it. No send waits, because two relays may be sending to each other. */
static void relay(Job* job, Step step, int count) {
  long* const values = allocate(2 * job->ranks * count, sizeof(long));
  MPI_Request* const requests = (MPI_Request*)allocate(2 * job->ranks, sizeof(MPI_Request));
  int sent = 0;
  for (int turn = 0; turn < 2 * job->ranks; ++turn) {
    const int peer = turn % job->ranks;
    if (domain_of(job->comm, peer) != domain_of(job->comm, job->rank)) continue;
    int to = XTOPO_NONE;
    int from = XTOPO_NONE;
    check(xtopo_get_round(job->comm, peer, step.round, &to, &from));
    const Span data = {values + (long)sent * count, count};
    if (turn < job->ranks) {
      const xtopo_route route = route_of(job, peer, to, step.channel);
      if (route.relay != job->rank) continue;
      receive_from(job, peer, XTOPO_NONE, TAG_TO_RELAY, data);
      start_send(job, entry_of(job, step, to, route), route.relay_nic, data, &requests[sent++]);
    } else {
      const xtopo_route route = route_of(job, from, peer, step.channel);
      if (route.receive_relay != job->rank) continue;
      receive_from(job, MPI_ANY_SOURCE, route.receive_relay_nic,
                   entry_of(job, step, peer, route).tag, data);
      start_send(job, (Stop){peer, step.tag}, XTOPO_NONE, data, &requests[sent++]);
    }
  }
  for (int i = 0; i < sent; ++i) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  free((void*)requests);
  free(values);
}

static void exchange(Job* job, Step step, int to, Span leaving, int from, Span arriving) {
  const xtopo_route out = route_of(job, job->rank, to, step.channel);
  const Stop first =
      out.relay != XTOPO_NONE ? (Stop){out.relay, TAG_TO_RELAY} : entry_of(job, step, to, out);
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(arriving.values, arriving.count, MPI_LONG, MPI_ANY_SOURCE, step.tag, MPI_COMM_WORLD,
            &requests[0]);
  start_send(job, first, out.send_nic, leaving, &requests[1]);
  relay(job, step, leaving.count);
  MPI_Waitall(2, requests, statuses);
  count_received(job, statuses[0].MPI_SOURCE,
                 route_of(job, from, job->rank, step.channel).receive_nic, arriving.count);
}

void all_to_all(Job* job, long* in, long* out, int count) {
  const int channels = job->summary.p2p_channels_per_peer;
  for (int round = 0; round < job->ranks; ++round) {
    int to = XTOPO_NONE;
    int from = XTOPO_NONE;
    check(xtopo_get_round(job->comm, job->rank, round, &to, &from));
    const Span leaving = part_of((Span){in, count}, to, job->ranks);
    const Span arriving = part_of((Span){out, count}, from, job->ranks);
    for (int channel = 0; channel < channels; ++channel) {
      const Step step = {round, channel, TAG_OF_FIRST_STEP + round * channels + channel};
      exchange(job, step, to, part_of(leaving, channel, channels), from,
               part_of(arriving, channel, channels));
    }
  }
}

/* Each rank is sent everyone's copy of one block, and sends their sum back. */
static void direct_all_reduce(Job* job, Span data) {
  const Span copies = {allocate(data.count, sizeof(long)), data.count};
  all_to_all(job, data.values, copies.values, data.count);
  const Span sum = part_of(copies, 0, job->ranks);
  for (int rank = 1; rank < job->ranks; ++rank) add(sum, part_of(copies, rank, job->ranks).values);
  for (int rank = 1; rank < job->ranks; ++rank)
    memcpy(part_of(copies, rank, job->ranks).values, sum.values, sum.count * sizeof(long));
  all_to_all(job, copies.values, data.values, data.count);
  free(copies.values);
}

void all_reduce(Job* job, xtopo_algorithm algorithm, int channels, long* data, int count) {
  const Span whole = {data, count};
  if (algorithm == XTOPO_DIRECT) {
    direct_all_reduce(job, whole);
  } else if (algorithm == XTOPO_HIERARCHICAL) {
    hierarchical_all_reduce(job, channels, whole);
  } else {
    void (*const run)(Job*, int, Span) =
        algorithm == XTOPO_RING ? ring_all_reduce : tree_all_reduce;
    for (int c = 0; c < channels; ++c)
      run(job, c % job->summary.channels, part_of(whole, c, channels));
  }
}
