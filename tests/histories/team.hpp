// Three designers who work on one level in real git, with each merge checked against the model.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace histories {

/// How often each kind of thing has happened.
using Totals = std::map<std::string, std::uint64_t>;

/// Plays the history of a seed. Returns the commands and what went wrong, or nothing if all was
/// right. A repository in which something went wrong is copied to `history-SEED`.
std::string play(std::uint32_t seed, Totals& totals);

} // namespace histories
