// Building a query, and the ways to run one that are a plain loop over a scan.
#include "world/query/match_forecast.hpp"

namespace stele::detail {
namespace {

void list_matches(const Filter& filter, std::vector<Entity>& out) {
    Scan scan(filter);
    for (Run run; scan.next(run);) {
        out.insert(out.end(), run.entities(), run.entities() + run.count);
    }
}

} // namespace

Filter::Filter(WorldData& of) : world(&of), match(&core_of(of).matches.anything()) {}

Filter::Filter(WorldData& of, std::string_view aspect)
    : world(&of), match(&core_of(of).matches.members(core_of(of).storage.named_aspect(aspect))) {}

void Filter::add(const TypeData& type, Need need, bool as_object) {
    match = &core_of(*world).matches.with_term(*match, live(type), need, as_object);
}

void Filter::add(const TypeData& type, bool wanted, bool looked_up) {
    add(type, looked_up ? (wanted ? Need::looked_up : Need::not_looked_up)
                        : (wanted ? Need::with : Need::without));
}

void Filter::add_pair(const TypeData& relation, Entity target, bool wanted, bool looked_up) {
    if (given_count == given.size()) {
        misuse(cat("a query can name ", given.size(), " targets, and ", live(relation).name(),
                   " to ", target, " is one more"));
    }
    if (!looked_up) add(relation, wanted ? Need::with : Need::optional);
    given[given_count++] = {&relation, target, wanted};
}

void Filter::add_any(std::span<const std::string_view> components) {
    if (components.empty()) misuse("any_of needs at least one component");
    Need need = Need::any_first;
    for (const std::string_view name : components) {
        add(world->named_type(Role::component, name), std::exchange(need, Need::any_more));
    }
}

void Filter::order_by(const TypeData& relation) {
    if (!relation_of(relation).options().exclusive) {
        misuse(cat("parents_first on ", live(relation).name(), ": the relation is not exclusive"));
    }
    order = &relation;
}

Filter::Given Filter::driver() const {
    for (const Given& pair : pairs()) {
        if (pair.wanted) return pair;
    }
    return {};
}

Filter Filter::unordered() const {
    Filter copy = *this;
    copy.order = nullptr;
    return copy;
}

std::size_t Filter::count() const {
    std::size_t rows = 0;
    Scan scan(unordered());
    for (Run run; scan.next(run);) rows += run.count;
    return rows;
}

Entity Filter::first() const {
    Run run;
    Scan scan(*this);
    return scan.next(run, true) ? *run.entities() : Entity();
}

std::vector<Entity> Filter::entities() const {
    std::vector<Entity> all;
    list_matches(*this, all);
    return all;
}

void Filter::each_immediate(FunctionRef<void(Entity)> visit) const {
    Core& core = core_of(*world);
    core.commands.lock.require_unlocked("run each_immediate");
    const ScratchRef lists = core.scratch.acquire();
    list_matches(*this, lists->entities);
    for (const Entity entity : lists->entities) {
        if (find(entity).table != nullptr) visit(entity);
    }
}

std::span<const Entity> Filter::targets_of(const TypeData& relation,
                                           std::array<Entity, 4>& room) const {
    std::span<const Entity> named(room.data(), 0);
    for (const Given& pair : pairs()) {
        if (pair.relation != &relation || !pair.wanted ||
            std::ranges::count(named, pair.target) != 0) {
            continue;
        }
        room[named.size()] = pair.target;
        named = {room.data(), named.size() + 1};
    }
    return named;
}

std::size_t Filter::truncate(std::size_t kept) const {
    Core& core = core_of(*world);
    (void)core.matches.tables(*match);
    const auto work = [filter = *this, kept] {
        Core& owner = core_of(*filter.world);
        const ScratchRef lists = owner.scratch.acquire();
        list_matches(filter, lists->entities);
        const std::span<const Entity> all = lists->entities;
        return owner.commands.despawner.despawn(all.subspan(std::min(kept, all.size())));
    };
    const Issued issued = core.commands.issue_work(work, "despawn a query's matches");
    if (issued.queued && kept == 0) {
        for (const Entity victim : MatchForecast::of(core).matches(*this)) {
            core.commands.pending.predict({Command::Op::despawn, nullptr, victim});
        }
    }
    return issued.count;
}

} // namespace stele::detail
