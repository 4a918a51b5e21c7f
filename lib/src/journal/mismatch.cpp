#include "journal/mismatch.hpp"

#include "base/support.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace stele {
namespace detail {
namespace {

using CheckpointPair = std::pair<const Checkpoint*, const Checkpoint*>;

std::vector<CheckpointPair> pair_up(std::span<const Checkpoint> first,
                                    std::span<const Checkpoint> second) {
    std::multimap<std::string_view, const Checkpoint*> unpaired;
    for (const Checkpoint& checkpoint : second) unpaired.emplace(checkpoint.label, &checkpoint);
    std::vector<CheckpointPair> pairs;
    for (const Checkpoint& checkpoint : first) {
        const auto twin = unpaired.lower_bound(checkpoint.label);
        if (twin == unpaired.end() || twin->first != checkpoint.label) continue;
        pairs.emplace_back(&checkpoint, twin->second);
        unpaired.erase(twin);
    }
    return pairs;
}

/// Versions, and types that neither world uses, do not reach the hash and so are no mismatch.
bool differ_in_state(const Diff& changes) {
    return std::ranges::any_of(changes, [&](const Change& change) {
        if (change.op != Change::Op::schema || change.is_leaf()) return true;
        const auto uses = [&](const Snapshot& world) {
            return world.schema().find(change.role, change.type) != nullptr &&
                   world.usage(change.role, change.type).count != 0;
        };
        return change.subject == Change::Subject::none &&
               (uses(changes.before()) || uses(changes.after()));
    });
}

std::optional<Diff> difference(const Snapshot& first, const Snapshot& second,
                               const DiffFilter& filter) {
    if (first.hash() == second.hash()) return std::nullopt;
    Diff changes = diff(first, second, filter);
    if (!filter.empty() && !differ_in_state(changes)) return std::nullopt;
    return changes;
}

std::string inputs_line(std::span<const RecordedInput> inputs) {
    std::string line;
    for (const RecordedInput& input : inputs) {
        line += cat(line.empty() ? "" : ", ", to_string(input));
    }
    return line.empty() ? "none" : cut_short(std::move(line), 400);
}

std::string mismatch_text(const Mismatch& found, const Comparison& comparison,
                          const TextStyle& style) {
    std::string out = cat("first difference: tick ", found.tick);
    if (!found.checkpoint.empty()) out += ", at the checkpoint " + quote(found.checkpoint);
    if (!found.agreed.empty()) {
        out += cat(found.checkpoint.empty() ? ", after the checkpoint " : ", after ",
                   quote(found.agreed));
    }
    out += '\n';
    if (found.may_be_earlier) {
        out += "nothing just before it was seen to agree, so the cause may be earlier\n";
    }
    if (!found.checkpoint.empty() && !found.at_checkpoint) {
        out += found.changes.empty() ? "its world was not kept, and the tick ends the same\n"
                                     : "its world was not kept, so this is at the tick's end\n";
    }
    out += to_text(found.changes, style);
    if (comparison.healed) {
        out += cat("they agree again at the end of tick ", *comparison.healed, "\n");
    }
    return out;
}

} // namespace

bool same_checkpoints(std::span<const Checkpoint> first, std::span<const Checkpoint> second) {
    return std::ranges::all_of(pair_up(first, second), [](const CheckpointPair& pair) {
        return pair.first->hash == pair.second->hash;
    });
}

void compare_runs(Tick tick, const RunOfTick& first, const RunOfTick& second,
                  const DiffFilter& filter, Comparison& found, bool same_hashing) {
    std::string agreed;
    const auto part_at = [&](const std::string& label, Diff changes, bool at_checkpoint) {
        found.mismatch = Mismatch{tick, label, agreed, std::move(changes), at_checkpoint};
    };
    for (const auto& [a, b] : pair_up(first.checkpoints, second.checkpoints)) {
        if (a->world && b->world) {
            if (auto changes = difference(*a->world, *b->world, filter)) {
                return part_at(a->label, std::move(*changes), true);
            }
        } else if (a->hash != b->hash) {
            if (filter.empty() && same_hashing) {
                return part_at(a->label, diff(first.end, second.end), false);
            }
            if (!found.doubt) found.doubt = Doubt{tick, a->label};
            continue;
        }
        agreed = a->label;
    }
    if (auto changes = difference(first.end, second.end, filter)) {
        part_at({}, std::move(*changes), false);
    }
}

} // namespace detail

std::string to_text(const Comparison& comparison, const TextStyle& style) {
    using namespace detail;
    std::string out = cat("compared ", to_string(comparison.compared), "\n");
    if (const auto& inputs = comparison.inputs) {
        out += cat("the inputs differ first, at tick ", inputs->tick, ":\n  - ",
                   inputs_line(inputs->first), "\n  + ", inputs_line(inputs->second), "\n");
    } else if (comparison.mismatch && !comparison.mismatch->may_be_earlier) {
        out += "the inputs are the same up to the difference\n";
    }
    if (const auto& doubt = comparison.doubt) {
        out += cat("not judged: checkpoints that differ but have no worlds, from ",
                   quote(doubt->checkpoint), " of tick ", doubt->tick, " on\n");
    }
    if (!comparison.mismatch) return out + "the worlds do not differ\n";
    return out + mismatch_text(*comparison.mismatch, comparison, style);
}

} // namespace stele
