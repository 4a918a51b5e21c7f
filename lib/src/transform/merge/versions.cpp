#include "transform/merge/versions.hpp"

#include "base/text.hpp"
#include "schema/schema_access.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

struct WorldRole {
    Snapshot Three<Snapshot>::*member;
    std::string_view name;
};

constexpr std::array<WorldRole, 3> world_roles{{{&Three<Snapshot>::base, "the base"},
                                                {&Three<Snapshot>::ours, "ours"},
                                                {&Three<Snapshot>::theirs, "theirs"}}};

/// Without a base that has no types, which stands for two worlds that have none in common.
std::span<const WorldRole> versioned(const Three<Snapshot>& worlds) {
    return std::span(world_roles)
        .subspan(SchemaAccess::entries(worlds.base.schema()).empty() ? 1 : 0);
}

/// With the game's under an empty name.
Modules versions_in(const Snapshot& world) {
    Modules versions = world.schema().modules();
    versions.emplace("", world.schema().version());
    return versions;
}

Modules newest_versions(const Three<Snapshot>& worlds) {
    Modules newest;
    for (const WorldRole& role : versioned(worlds)) {
        for (const auto& [owner, version] : versions_in(worlds.*role.member)) {
            newest[owner] = std::max(newest[owner], version);
        }
    }
    return newest;
}

/// The world's versions that are not the newest. A module that it lacks has nothing to migrate.
Modules old_versions(const Snapshot& world, const Modules& newest) {
    Modules old = versions_in(world);
    std::erase_if(old, [&](const auto& entry) { return entry.second == newest.at(entry.first); });
    return old;
}

/// Whether `world` lacks a module or a declaration that the upgrade from `before` to `after`
/// brought. The merge would take that for a change of the world's own.
bool lacks_news(const Schema& world, const Schema& before, const Schema& after) {
    const auto lacks_module = [&](const auto& entry) {
        return !before.modules().contains(entry.first) && !world.modules().contains(entry.first);
    };
    const auto lacks_type = [&](const SchemaEntry& entry) {
        const Declaration& type = *entry.declaration;
        const Declaration* old = before.find(type.role, type.name);
        const Declaration* own = world.find(type.role, type.name);
        if (old != nullptr && *old == type) return false;
        return own == nullptr || (old != nullptr && *own == *old);
    };
    return std::ranges::any_of(after.modules(), lacks_module) ||
           std::ranges::any_of(SchemaAccess::entries(after), lacks_type);
}

Result<Snapshot> upgraded(const Snapshot& world, const MergeOptions& options) {
    STELE_LET(const Snapshot result, options.upgrade(world));
    for (const auto& [owner, version] : versions_in(world)) {
        const std::optional<std::uint32_t> now = SchemaAccess::version_of(result.schema(), owner);
        if (now >= version) continue;
        return Error(ErrorCode::schema_mismatch,
                     now ? cat("it went back from version ", version, " of ", module_text(owner),
                               " to version ", *now)
                         : cat("it lost ", module_text(owner),
                               "; the upgrade must keep every module of a world"));
    }
    return result.with_metadata(world.metadata());
}

/// `version 2 of the game and version 1 of the module "fishing"`, of those among `owners`.
std::string versions_text(const Snapshot& world, const Modules& owners) {
    std::string text;
    for (const auto& entry : owners) {
        const auto version = SchemaAccess::version_of(world.schema(), entry.first);
        text += cat(text.empty() ? "" : " and ", version ? cat("version ", *version) : "no version",
                    " of ", module_text(entry.first));
    }
    return text;
}

/// Those of which the worlds have several.
Modules disputed_versions(const Three<Snapshot>& worlds) {
    const Modules newest = newest_versions(worlds);
    Modules disputed;
    for (const WorldRole& role : versioned(worlds)) {
        disputed.merge(old_versions(worlds.*role.member, newest));
    }
    return disputed;
}

/// With the hash, so that a choice to drop a side's changes does not hold for later ones.
std::optional<Value> version_facts(const Snapshot& world) {
    Value modules = Value::object({});
    for (const auto& [name, version] : world.schema().modules()) modules.set(name, version);
    return Value::object({{"version", world.schema().version()},
                          {"modules", std::move(modules)},
                          {"hash", to_hex(world.hash())}});
}

/// `options.upgrade` gets each world at most once.
Result<Three<Snapshot>> upgraded_worlds(const Three<Snapshot>& given, const MergeOptions& options) {
    Three<Snapshot> worlds = given;
    const std::span<const WorldRole> roles = versioned(given);
    const auto is_behind = [&](const WorldRole& role) {
        const Snapshot& world = worlds.*role.member;
        return !old_versions(world, newest_versions(worlds)).empty() ||
               std::ranges::any_of(roles, [&](const WorldRole& other) {
                   return lacks_news(world.schema(), (given.*other.member).schema(),
                                     (worlds.*other.member).schema());
               });
    };
    // An upgrade by a game that is newer than all three puts the newest of them behind too.
    for (std::vector waiting(roles.begin(), roles.end());;) {
        const auto next = std::ranges::find_if(waiting, is_behind);
        if (next == waiting.end()) break;
        const Result<Snapshot> world = upgraded(worlds.*next->member, options);
        if (!world) return world.error().within(cat("the upgrade of ", next->name));
        worlds.*next->member = *world;
        waiting.erase(next);
    }
    const Modules newest = newest_versions(worlds);
    for (const WorldRole& role : roles) {
        if (const Modules old = old_versions(worlds.*role.member, newest); !old.empty()) {
            const auto& [owner, version] = *old.begin();
            return Error(ErrorCode::schema_mismatch,
                         cat("the upgrade left ", role.name, " at version ", version, " of ",
                             module_text(owner), ", but the merge needs version ", newest.at(owner),
                             "; upgrade with a build that has that version"));
        }
    }
    return worlds;
}

} // namespace

bool have_one_version(const Three<Snapshot>& worlds) { return disputed_versions(worlds).empty(); }

Result<void> upgrade_worlds(Three<Snapshot>& worlds, const MergeOptions& options,
                            ConflictLog& conflicts) {
    STELE_LET(Three<Snapshot> newer, upgraded_worlds(worlds, options));
    const Modules newest = newest_versions(newer);
    for (const WorldRole& role : versioned(worlds)) {
        if (const Modules old = old_versions(worlds.*role.member, newest); !old.empty()) {
            conflicts.notice(
                cat(role.name, " was upgraded to ", versions_text(newer.*role.member, old)));
        }
    }
    worlds = std::move(newer);
    return {};
}

Side decide_versions(const Three<Snapshot>& worlds, ConflictLog& conflicts) {
    const Modules disputed = disputed_versions(worlds);
    const auto texts =
        worlds.map([&](const Snapshot& world) { return versions_text(world, disputed); });
    const auto effect = [&](Side side) {
        return cat("the world is ", to_string(side), " as it is, and every change of ",
                   to_string(other_than(side)), " is dropped");
    };
    return conflicts.decide(between(
        {.kind = Conflict::Kind::version,
         .problem = cat("ours has ", texts.ours, ", theirs has ", texts.theirs,
                        ", and the base has ", texts.base,
                        "; to keep the changes of both, give the merge the game's migrations with "
                        "--upgrade COMMAND, or MergeOptions::upgrade in a program"),
         .if_ours = effect(Side::ours),
         .if_theirs = effect(Side::theirs)},
        worlds.map(version_facts)));
}

} // namespace stele::detail
