#pragma once

#include "api/pipeline.hpp"

namespace xtopo {

/// The same GPU in another job.
JobState set_up_child(const JobState& parent, const Group& group);

/// Communicator::split() by colour. `group` is the parent's.
std::optional<JobState> set_up_siblings(const JobState& parent, const Group& group, int colour,
                                        int key);

}  // namespace xtopo
