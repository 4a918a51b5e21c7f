// The `origins` of a JSON world: a line of words for each range or entry, so that a spawn or a
// despawn changes little of the text.
#include "format/json/origins.hpp"

#include "base/text.hpp"
#include "format/json/read.hpp"
#include "schema/limits.hpp"
#include "snapshot/index/slot_index.hpp"

namespace stele::detail {
namespace {

std::string range_text(const OriginRange& range) {
    return range.count == 1 ? to_string(range.first)
                            : cat(range.first, "-", range.at(range.end() - 1).id);
}

std::string stamp_text(std::uint64_t stamp, bool spawned) {
    return cat(spawned ? " spawned " : " found ", to_hex(stamp));
}

/// Takes the text before the next `separator` off the front, with that.
std::string_view take_word(std::string_view& text, char separator = ' ') {
    const std::string_view word = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    return word;
}

Entity saved_id(std::string_view word) {
    const Entity id = Entity::parse(word).value_or(Entity());
    return can_be_saved(id) ? id : Entity();
}

/// A line with `as`.
struct RenumberedRun {
    OriginRange ids;
    Entity was;
    bool despawned = false;
};

/// False if the line has none of the forms.
bool read_line(std::string_view line, Origins& origins, std::vector<RenumberedRun>& runs) {
    std::string_view ids = take_word(line);
    const Entity first = saved_id(take_word(ids, '-'));
    const Entity last = ids.empty() ? first : saved_id(ids);
    const std::string_view how = take_word(line);
    const auto stamp = parse_all<std::uint64_t>(take_word(line), 16);
    if (!first || last < first || last.generation() != first.generation() || !stamp) return false;
    const OriginRange range{first, last.index() - first.index() + 1, how == "spawned", *stamp};
    if (how != "spawned" && how != "found") return false;
    if (line.empty()) {
        origins.ranges.push_back(range);
        return true;
    }
    const Entity was = take_word(line) == "as" ? saved_id(take_word(line)) : Entity();
    runs.push_back({range, was, !line.empty()});
    return was && (line.empty() || line == "despawned") &&
           range.count <= Entity::first_local_index - was.index();
}

Result<void> add_entries(Origins& origins, const std::vector<RenumberedRun>& runs,
                         const Limits& limits) {
    std::uint64_t count = 0;
    for (const RenumberedRun& run : runs) count += run.ids.count;
    if (count > most_origins(runs.size(), limits)) return too_many_bytes(limits);
    for (const auto& [ids, was, despawned] : runs) {
        for (std::uint32_t i = 0; i < ids.count; ++i) {
            const Origin origin{ids.stamp, {was.index() + i, was.generation()}, ids.spawned};
            origins.entries.push_back({ids.at(ids.first.index() + i).id, origin, despawned});
        }
    }
    return {};
}

/// The first entry of each id, then the second of each, and so on, which makes for longer runs.
std::vector<OriginEntry> by_rank(const std::vector<OriginEntry>& entries) {
    std::vector<std::vector<OriginEntry>> ranks;
    for (std::size_t i = 0, rank = 0; i < entries.size(); ++i) {
        rank = i > 0 && entries[i - 1].id == entries[i].id ? rank + 1 : 0;
        if (rank == ranks.size()) ranks.emplace_back();
        ranks[rank].push_back(entries[i]);
    }
    std::vector<OriginEntry> all;
    for (const std::vector<OriginEntry>& rank : ranks) {
        all.insert(all.end(), rank.begin(), rank.end());
    }
    return all;
}

/// Whether one line can hold both.
bool is_next(const OriginEntry& one, const OriginEntry& next) {
    const auto after = [](Entity id) { return Entity(id.index() + 1, id.generation()); };
    return next.id == after(one.id) && next.origin.id == after(one.origin.id) &&
           next.origin.stamp == one.origin.stamp && next.origin.spawned == one.origin.spawned &&
           next.despawned == one.despawned;
}

} // namespace

void write_json_origins(JsonDocument& document, const Origins& origins) {
    std::vector<std::string> rest;
    const std::vector<OriginEntry> entries = by_rank(origins.entries);
    for (auto at = entries.begin(); at != entries.end();) {
        const auto& [id, origin, despawned] = *at;
        std::uint32_t count = 1;
        for (++at; at != entries.end() && is_next(at[-1], *at); ++at) ++count;
        rest.push_back(cat(range_text({id, count}), stamp_text(origin.stamp, origin.spawned),
                           " as ", origin.id, despawned ? " despawned" : ""));
    }
    const std::size_t ranges = origins.ranges.size();
    if (ranges + rest.size() == 0) return;
    document.list("origins", ranges + rest.size(), [&](std::size_t i) {
        if (i >= ranges) return document.json(rest[i - ranges]);
        const OriginRange& range = origins.ranges[i];
        document.json(range_text(range) + stamp_text(range.stamp, range.spawned));
    });
}

Result<Origins> read_json_origins(Json root, const Limits& limits) {
    Origins origins;
    std::vector<RenumberedRun> runs;
    const std::optional<Json> list = root.find("origins");
    if (!list) return origins;
    STELE_TRY(list->expect(Json::Kind::array, "origins"));
    Result<void> outcome;
    list->each_item([&](Json line) {
        if (line.is(Json::Kind::string) && read_line(line.text(), origins, runs)) return true;
        outcome = line.fail(
            "origins: ", line.mismatch(R"(a line such as "1v0-9v0 found 52c1e08f7a3b946d")"),
            "; a new entity needs none");
        return false;
    });
    STELE_TRY(outcome);
    STELE_TRY(add_entries(origins, runs, limits));
    std::ranges::sort(origins.ranges, {}, &OriginRange::first);
    const auto twice = std::ranges::adjacent_find(
        origins.ranges, [](const OriginRange& one, const OriginRange& next) {
            return one.end() > next.first.index();
        });
    if (twice != origins.ranges.end()) {
        return list->fail("origins: the slot of ", twice[1].first,
                          " is in two lines; keep the line that came with that entity");
    }
    origins.sort();
    return origins;
}

} // namespace stele::detail
