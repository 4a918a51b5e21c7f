#include "journal/replay/mismatch.hpp"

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

/// Where the changes are from, unless that is the place of the mismatch.
std::string source_of_changes(const Mismatch& found) {
    if (!found.changes_at) {
        return "only its hash was kept, and there is no recorded world to show the changes\n";
    }
    if (*found.changes_at != found.tick) {
        return cat("only its hash was kept; the next tick at which both have a world is ",
                   *found.changes_at,
                   found.changes.empty() ? ", and nothing differs there\n"
                                         : ", with these changes\n");
    }
    if (found.checkpoint.empty() || found.at_checkpoint) return "";
    return found.changes.empty() ? "its world was not kept, and the tick ends the same\n"
                                 : "its world was not kept, so this is at the tick's end\n";
}

std::string doubt_text(const Doubt& first, std::span<const TickRange> ticks) {
    return cat("not judged: ", cut_short(to_string(ticks), 200),
               ", where hashes differ but the worlds were not kept; the first is ",
               first.checkpoint.empty() ? "the end" : "the checkpoint " + quote(first.checkpoint),
               " of tick ", first.tick, "\n");
}

void add_doubt(Comparison& found, Tick tick, const std::string& checkpoint) {
    if (!found.doubt) found.doubt = Doubt{tick, checkpoint};
    if (found.unjudged.empty() || found.unjudged.back().end < tick) {
        found.unjudged.push_back({tick, tick});
    }
    found.unjudged.back().end = tick + 1;
}

std::string mismatch_text(const Mismatch& found, const Comparison& comparison,
                          const TextStyle& style) {
    std::string out = cat("first difference: ", place_of(found), "\n");
    if (found.may_be_earlier) {
        out += "nothing just before it was seen to agree, so the cause may be earlier\n";
    }
    out += source_of_changes(found) + to_text(found.changes, style);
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
    const bool by_hash = filter.empty() && same_hashing;
    std::string agreed;
    const auto part_at = [&](const std::string& label, Diff changes, bool at_checkpoint) {
        found.mismatch = Mismatch{tick, label, agreed, std::move(changes), at_checkpoint};
        if (at_checkpoint || (first.end && second.end)) found.mismatch->changes_at = tick;
    };
    const auto part_by_hash = [&](const std::string& label) {
        part_at(label, first.end && second.end ? diff(*first.end, *second.end) : diff({}, {}),
                false);
    };
    for (const auto& [a, b] : pair_up(first.checkpoints, second.checkpoints)) {
        if (a->world && b->world) {
            if (auto changes = difference(*a->world, *b->world, filter)) {
                return part_at(a->label, std::move(*changes), true);
            }
        } else if (a->hash != b->hash) {
            if (by_hash) return part_by_hash(a->label);
            add_doubt(found, tick, a->label);
            continue;
        }
        agreed = a->label;
    }
    if (!first.end || !second.end) {
        if (first.hash != second.hash) by_hash ? part_by_hash({}) : add_doubt(found, tick, {});
    } else if (auto changes = difference(*first.end, *second.end, filter)) {
        part_at({}, std::move(*changes), false);
    }
}

std::string place_of(const Mismatch& found) {
    std::string out = cat("tick ", found.tick);
    if (!found.checkpoint.empty()) out += ", at the checkpoint " + quote(found.checkpoint);
    if (!found.agreed.empty()) {
        out += cat(found.checkpoint.empty() ? ", after the checkpoint " : ", after ",
                   quote(found.agreed));
    }
    return out;
}

} // namespace detail

std::string to_text(const Comparison& comparison, const TextStyle& style) {
    using namespace detail;
    std::string out = cat("compared ", to_string(comparison.compared), "\n");
    if (!comparison.only_first.empty()) {
        out += cat("only the first has ", to_string(comparison.only_first), "\n");
    }
    if (!comparison.only_second.empty()) {
        out += cat("only the second has ", to_string(comparison.only_second), "\n");
    }
    if (const auto& inputs = comparison.inputs) {
        out += cat("the inputs differ first, at tick ", inputs->tick, ":\n  - ",
                   inputs_line(inputs->first), "\n  + ", inputs_line(inputs->second), "\n");
    } else if (comparison.mismatch && !comparison.mismatch->may_be_earlier) {
        out += "the inputs are the same up to the difference\n";
    }
    if (comparison.doubt) out += doubt_text(*comparison.doubt, comparison.unjudged);
    if (comparison.mismatch) return out + mismatch_text(*comparison.mismatch, comparison, style);
    return out + (comparison.doubt ? "no difference was found in what could be judged\n"
                                   : "the worlds do not differ\n");
}

} // namespace stele
