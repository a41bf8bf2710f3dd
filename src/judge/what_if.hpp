// Changes that a user makes to a machine or a network, written as DEVICES=STATE. docs/what-if.md
// has the grammar.
#pragma once

#include <span>

#include "xtopo/job.hpp"

namespace xtopo {

/// Makes the changes in order. The host must have no override yet. Throws Error if a change makes
/// no sense for it.
void apply_what_if(Survey& host, std::span<const std::string> changes);

/// Whether the change is to the network, and not to a host.
bool is_about_network(std::string_view change);
/// Gives the job a changed network. Throws Error if it has none, or the change makes no sense.
void change_network(Job& job, const std::string& text);

}  // namespace xtopo
