#include "support/seats.hpp"

#include <gtest/gtest.h>

namespace xtopo {

int check_ring(const std::vector<Seat>& seats) {
  int changes = 0;
  std::size_t steps = 0;
  for (Rank at{0}; steps == 0 || (at != Rank{0} && steps <= seats.size());
       at = seats[number(at)].next, ++steps) {
    const Seat& next = seats.at(number(seats[number(at)].next));
    EXPECT_EQ(next.previous, at);
    changes += seats[number(at)].send_nic != next.receive_nic ? 1 : 0;
  }
  EXPECT_EQ(steps, seats.size());
  return changes;
}

void check_tree(const std::vector<Seat>& seats, int which) {
  std::vector<Rank> reached;
  for (int rank = 0; rank < std::ssize(seats); ++rank) {
    if (!seats[rank].trees.at(which).parent) reached.push_back(Rank{rank});
  }
  ASSERT_EQ(reached.size(), 1U);
  for (std::size_t i = 0; i < reached.size() && i <= seats.size(); ++i) {
    for (const Rank child : seats[number(reached[i])].trees.at(which).children) {
      EXPECT_EQ(seats.at(number(child)).trees.at(which).parent, reached[i]);
      reached.push_back(child);
    }
  }
  EXPECT_EQ(reached.size(), seats.size());
}

}  // namespace xtopo
