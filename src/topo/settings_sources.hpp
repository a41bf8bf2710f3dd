// Where settings come from.
#pragma once

#include "xtopo/settings.hpp"

namespace xtopo {

/// Every variable that xtopo honours.
std::vector<std::string_view> setting_names();

/// The honoured variables of this process, then the lines of the file that NCCL_CONF_FILE names.
Assignments environment_assignments();
/// The lines of an rccl.conf, untrimmed as RCCL takes them. `file` names it in origins.
Assignments parse_configuration(std::string_view text, std::string_view file);
/// NCCL_CONF_FILE or else ~/.rccl.conf, and then /etc/rccl.conf.
std::vector<std::string> configuration_files();
/// The environment, then NCCL_CONF_FILE or else ~/.rccl.conf, then /etc/rccl.conf, then RCCL's
/// default override file.
Assignments local_assignments();

/// Whether the setting has a value that made sense.
bool is_set(const Settings& settings, std::string_view name);
/// Whether RCCL would change its rings or NICs for this, in a way that xtopo does not follow.
bool is_unmodelled(const Assignment& given);

/// The value of each setting that changes paths or plans. Ranks that plan together must have the
/// same.
Assignments planning_settings(const Settings& settings);

}  // namespace xtopo
