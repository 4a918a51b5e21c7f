#include "git_ancestors.hpp"

#include "git.hpp"
#include "inputs.hpp"

#include <stele/patch.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace cli {
namespace {

using stele::Conflict;
using stele::Side;
using stele::Snapshot;

/// After it, each blob follows a line that has its size.
constexpr std::string_view unmerged_signature = "stele: unmerged ancestors\n";

Blobs blobs_within(std::string_view text, const std::string& path) {
    text.remove_prefix(unmerged_signature.size());
    Blobs blobs;
    for (std::string& blob : blobs) {
        const std::size_t end = text.find('\n');
        const std::optional<std::uint64_t> size = parse_number(text.substr(0, end));
        if (end == text.npos || !size || *size >= text.size() - end) {
            throw Trouble(path + " (base): the list of its ancestors is damaged");
        }
        blob = text.substr(end + 1, static_cast<std::size_t>(*size));
        text.remove_prefix(end + 1 + blob.size());
    }
    return blobs;
}

void require_base(const std::string& path, const std::string& base,
                  const stele::MergeOptions& options) {
    if (!base.empty() || !options.keys.empty()) return;
    throw Trouble(fmt::format("{}: both branches added it, so there is nothing to merge from; keep "
                              "one with `git checkout --ours -- {}` or `--theirs`",
                              path, shell_line({path})));
}

/// Whose value the base gets where the ancestors conflict: that of their own base, or of either.
enum class Pick : std::uint8_t { older, first, second };
constexpr std::array all_picks{Pick::older, Pick::first, Pick::second};

/// A conflict of the ancestors by its id, and one of its cells, since each may have fared
/// otherwise.
using Place = std::pair<std::string, std::size_t>;
/// `older` for a place that is not listed.
using Picks = std::map<Place, Pick>;

/// More than 1 only for a conflict between runs of neighbouring cells.
std::size_t cell_count(const Conflict& conflict) {
    const std::size_t dots = conflict.field.rfind("..");
    const bool run =
        conflict.kind == Conflict::Kind::value && dots != std::string::npos &&
        conflict.field.find_first_not_of("0123456789", dots + 2) + 1 == conflict.field.size() &&
        conflict.field.ends_with(']') && conflict.ours && conflict.theirs;
    return run ? conflict.ours->size() : 1;
}

Pick pick_at(const Picks& picks, const Conflict& conflict, std::size_t cell = 0) {
    const auto found = picks.find({conflict.id, cell});
    return found == picks.end() ? Pick::older : found->second;
}

/// It never removes anything, since branches that both kept a thing would seem to have added it.
stele::Decision decision_for(const Conflict& conflict, const Picks& picks) {
    if (!conflict.despawned.empty()) {
        return conflict.despawner == Side::ours ? Side::theirs : Side::ours;
    }
    if (const std::size_t cells = cell_count(conflict); cells > 1) {
        const std::array runs{conflict.base ? &*conflict.base : &*conflict.ours, &*conflict.ours,
                              &*conflict.theirs};
        std::vector<stele::Value> items;
        items.reserve(cells);
        for (std::size_t cell = 0; cell < cells; ++cell) {
            items.push_back(
                runs.at(static_cast<std::size_t>(pick_at(picks, conflict, cell)))->item(cell));
        }
        return stele::Value::list(std::move(items));
    }
    const Pick pick = pick_at(picks, conflict);
    if (conflict.kind == Conflict::Kind::value) {
        if (pick == Pick::older && conflict.base) return *conflict.base;
        if (!conflict.ours || !conflict.theirs) return conflict.ours ? Side::ours : Side::theirs;
    }
    return pick == Pick::second ? Side::theirs : Side::ours;
}

/// Of a change in its JSON form: its entity, type and field.
std::string subject_of(const stele::Value& change) {
    std::string subject;
    for (const char* key : {"entity", "component", "relation", "resource", "field"}) {
        if (const stele::Value* part = change.find(key)) subject += stele::to_json(*part);
    }
    return subject;
}

/// `merged` without the changes since `older` that stood against a despawn.
stele::Result<Snapshot> without_edits(const Snapshot& merged, const Snapshot& older,
                                      const Conflict& despawn, const stele::Limits& limits) {
    std::set<std::string> subjects;
    for (const stele::Value& change :
         (despawn.despawner == Side::ours ? despawn.theirs : despawn.ours)->items()) {
        subjects.insert(subject_of(change));
    }
    std::vector<stele::Change> edits =
        stele::diff(older, merged, {.ignore_layout = true}).changes();
    std::erase_if(edits, [&](const stele::Change& change) {
        return !subjects.contains(subject_of(stele::describe(change)));
    });
    return stele::patch(merged, edits, {.reverse = true, .limits = limits});
}

/// `merged` has our side of the conflicts between inserts that have these ids, and the result has
/// neither. From a world that has both, each side's choice only removes the other's insert.
Snapshot without_inserts(const Snapshot& merged, const std::array<Snapshot, 3>& worlds,
                         stele::MergeOptions options, const std::vector<std::string>& ids) {
    if (ids.empty()) return merged;
    options.prefer = Side::ours;
    const auto with = [&](const stele::Decision& decision) {
        for (const std::string& id : ids) options.decisions[id] = decision;
        return must(must(stele::merge(worlds[0], worlds[1], worlds[2], options)).world);
    };
    const Snapshot both = with(stele::Both{});
    const Snapshot theirs = with(Side::theirs);
    return must(
        must(stele::merge(both, merged, theirs, {.prefer = Side::ours, .limits = options.limits}))
            .world);
}

/// What git gave as a base: a world, or three of these that are yet to be merged.
class Ancestor {
  public:
    Ancestor(const std::string& path, const std::string& blob, const stele::Limits& limits)
        : path_(path) {
        if (!is_unmerged_blob(blob)) {
            const std::string name = path + " (base)";
            if (!blob.empty()) world_ = parse_source(blob_contents(blob, name), name, limits).world;
            return;
        }
        const Blobs blobs = blobs_within(blob, path);
        options_ = git_merge_options(path, blobs, limits);
        require_base(path, blobs[0], options_);
        for (const std::string& part : blobs) parts_.emplace_back(path, part, limits);
    }

    /// Adds to `met` the conflicts that the picks decided.
    Snapshot world(const Picks& picks, std::vector<Conflict>& met) const {
        if (parts_.empty()) return world_;
        const std::array worlds{parts_[0].world(picks, met), parts_[1].world(picks, met),
                                parts_[2].world(picks, met)};
        stele::MergeOptions options = options_;
        stele::Merge merged;
        // A decision can bring other conflicts to light.
        while (!merged.world) {
            const std::size_t decided = options.decisions.size();
            for (const Conflict& conflict : merged.conflicts) {
                options.decisions.emplace(conflict.id, decision_for(conflict, picks));
            }
            if (!merged.conflicts.empty() && options.decisions.size() == decided) {
                throw Trouble(fmt::format("{}: the branches' common ancestors do not merge: {}",
                                          path_, merged.conflicts.back().problem));
            }
            merged = must_in(path_, stele::merge(worlds[0], worlds[1], worlds[2], options));
        }
        std::vector<std::string> inserts;
        for (const Conflict& conflict : merged.conflicts) {
            if (!conflict.if_both.empty() && pick_at(picks, conflict) == Pick::older) {
                inserts.push_back(conflict.id);
            }
        }
        Snapshot world = without_inserts(*merged.world, worlds, options, inserts);
        for (Conflict& conflict : merged.conflicts) {
            if (!conflict.despawned.empty() && pick_at(picks, conflict) == Pick::older) {
                world = must_in(path_ + " (base)",
                                without_edits(world, worlds[0], conflict, options.limits));
            }
            met.push_back(std::move(conflict));
        }
        return world;
    }

  private:
    std::string path_;
    Snapshot world_;
    std::vector<Ancestor> parts_;
    stele::MergeOptions options_;
};

/// Whatever ids its entities have in the other, since the free ones depend on the base.
bool has_all_of(const Snapshot& world, const Snapshot& other) {
    const stele::Result<stele::Merge> both = stele::merge({}, world, other);
    return both && both->world && stele::diff(world, *both->world, {.ignore_layout = true}).empty();
}

/// A short diff on one line.
std::string changes_in_words(const Snapshot& before, const Snapshot& after) {
    std::string line;
    for (const char letter : to_text(stele::diff(before, after, {.ignore_layout = true}))) {
        if (letter != ' ' && letter != '\n') {
            line += letter;
        } else if (line.size() > 300) {
            return line + " ...";
        } else if (!line.ends_with(' ')) {
            line += ' ';
        }
    }
    return line.substr(0, line.size() - 1);
}

/// Tries the picks at each place, and keeps the one under which the branches conflict most. Three
/// different values cannot all be those of the two branches. Where there are only two, the picks
/// give different merges with no conflict, so it raises one whose choice is a pick.
class CrissCrossMerge {
  public:
    CrissCrossMerge(Ancestor ancestor, Snapshot ours, Snapshot theirs, stele::MergeOptions options)
        : ancestor_(std::move(ancestor)), ours_(std::move(ours)), theirs_(std::move(theirs)),
          trial_options_(std::move(options)) {
        trial_options_.prefer = Side::ours;
        // With three ancestors or more, a pick can lead to another conflict.
        for (std::vector<Place> places = new_places(); !places.empty(); places = new_places()) {
            settle(places);
        }
    }

    stele::Merge operator()(stele::MergeOptions options) const {
        Picks picks = picks_;
        std::vector<Conflict> raised;
        for (const Dispute& dispute : disputes_) {
            Conflict& conflict = raised.emplace_back(dispute.conflict);
            if (options.prefer) conflict.decision = *options.prefer;
            if (const auto given = options.decisions.extract(conflict.id)) {
                conflict.decision = given.mapped();
            }
            const stele::Decision decision = conflict.decision.value_or(Side::ours);
            if (decision != stele::Decision(Side::ours) &&
                decision != stele::Decision(Side::theirs)) {
                throw Trouble(
                    fmt::format(R"(the conflict {} takes "ours" or "theirs")", conflict.id));
            }
            picks[dispute.place] =
                decision == stele::Decision(Side::ours) ? dispute.for_ours : dispute.for_theirs;
        }
        stele::Merge merged = merge_under(picks, options);
        for (Conflict& conflict : raised) {
            if (!conflict.decision) merged.world = stele::Merge().world;
            merged.conflicts.push_back(std::move(conflict));
        }
        return merged;
    }

  private:
    /// The merge under one pick, with our side of each conflict.
    struct Trial {
        Pick pick;
        Snapshot world;
        /// Where its conflicts are, and how many cells they cover.
        std::string conflicts{};
        std::size_t cells = 0;

        [[nodiscard]] bool gives_world_of(const Trial& other) const {
            return stele::diff(world, other.world, {.ignore_layout = true}).empty() ||
                   (has_all_of(world, other.world) && has_all_of(other.world, world));
        }
    };

    struct Dispute {
        Place place;
        Pick for_ours;
        Pick for_theirs;
        Conflict conflict;
    };

    [[nodiscard]] stele::Merge merge_under(const Picks& picks,
                                           const stele::MergeOptions& options) const {
        std::vector<Conflict> met;
        return must(stele::merge(ancestor_.world(picks, met), ours_, theirs_, options));
    }

    std::vector<Place> new_places() {
        std::vector<Conflict> met;
        ancestor_.world(picks_, met);
        std::vector<Place> places;
        for (const Conflict& conflict : met) {
            if (!kinds_.emplace(conflict.id, conflict.kind).second) continue;
            for (std::size_t cell = 0; cell < cell_count(conflict); ++cell) {
                places.emplace_back(conflict.id, cell);
            }
        }
        return places;
    }

    [[nodiscard]] Trial attempt(std::span<const Place> places, Pick pick) const {
        Picks picks = picks_;
        for (const Place& place : places) picks[place] = pick;
        const stele::Merge merged = merge_under(picks, trial_options_);
        Trial trial{pick, must(merged.world)};
        // A conflict between values does not ask which declaration is to stay.
        const bool of_schema =
            places.size() == 1 && kinds_.at(places[0].first) == Conflict::Kind::schema;
        for (const Conflict& conflict : merged.conflicts) {
            trial.conflicts +=
                fmt::format("{} {} {} {}\n", to_string(conflict.entity), conflict.type,
                            to_string(conflict.target), conflict.field);
            if (conflict.kind == Conflict::Kind::version) {
                // It covers the whole world, so no other conflicts can outweigh it.
                trial.cells = SIZE_MAX / 2;
            } else if (!of_schema || conflict.kind == Conflict::Kind::schema) {
                trial.cells += cell_count(conflict);
            }
        }
        return trial;
    }

    /// Halves the places until the picks make no difference to a part, or one is right for it all.
    void settle(std::span<const Place> places) {
        std::vector<Trial> trials;
        trials.reserve(all_picks.size());
        for (const Pick pick : all_picks) trials.push_back(attempt(places, pick));
        const auto unlike = std::ranges::find_if(
            trials, [&](const Trial& trial) { return !trial.gives_world_of(trials[0]); });
        if (unlike == trials.end() && trials[1].conflicts == trials[0].conflicts &&
            trials[2].conflicts == trials[0].conflicts) {
            return;
        }
        const Trial& best = *std::ranges::max_element(trials, {}, &Trial::cells);
        const std::size_t gained =
            best.cells - std::ranges::min_element(trials, {}, &Trial::cells)->cells;
        if (places.front().first == places.back().first && gained >= places.size()) {
            for (const Place& place : places) picks_[place] = best.pick;
        } else if (places.size() > 1) {
            settle(places.first(places.size() / 2));
            settle(places.subspan(places.size() / 2));
        } else if (unlike != trials.end()) {
            const bool first_is_ours =
                cost_to_ours(*unlike, trials[0]) <= cost_to_ours(trials[0], *unlike);
            raise(places[0], first_is_ours ? trials[0] : *unlike,
                  first_is_ours ? *unlike : trials[0]);
        }
    }

    /// How many changes it takes to give ours what `to` has instead of what `from` has.
    [[nodiscard]] std::size_t cost_to_ours(const Trial& from, const Trial& to) const {
        stele::MergeOptions options = trial_options_;
        options.prefer = Side::theirs;
        const Snapshot moved = must(must(stele::merge(from.world, ours_, to.world, options)).world);
        return stele::diff(ours_, moved, {.ignore_layout = true}).size();
    }

    void raise(const Place& place, const Trial& ours, const Trial& theirs) {
        Conflict conflict{.kind = kinds_.at(place.first),
                          .problem =
                              "the sides have each decided an earlier conflict, in different ways",
                          .if_ours = changes_in_words(theirs.world, ours.world),
                          .if_theirs = changes_in_words(ours.world, theirs.world),
                          .id = stele::to_hex((ours.world.hash() * 3) ^ theirs.world.hash())};
        disputes_.push_back({place, ours.pick, theirs.pick, std::move(conflict)});
    }

    Ancestor ancestor_;
    Snapshot ours_;
    Snapshot theirs_;
    stele::MergeOptions trial_options_;
    /// Of the ancestors' conflicts that have been met, by id.
    std::map<std::string, Conflict::Kind> kinds_;
    Picks picks_;
    std::vector<Dispute> disputes_;
};

} // namespace

std::string unmerged_blob(const Blobs& blobs) {
    std::string text(unmerged_signature);
    for (const std::string& blob : blobs) text += std::to_string(blob.size()) + '\n' + blob;
    return text;
}

bool is_unmerged_blob(std::string_view blob) { return blob.starts_with(unmerged_signature); }

MergeFunction merge_from(const std::string& path, const std::string& base, const Snapshot& ours,
                         const Snapshot& theirs, const stele::MergeOptions& options) {
    require_base(path, base, options);
    return CrissCrossMerge(Ancestor(path, base, options.limits), ours, theirs, options);
}

} // namespace cli
