// Which rows a query visits, and in what order.
#include <stele/detail/filter.hpp>

#include "world/core/core.hpp"

#include <numeric>

namespace stele::detail {
namespace {

MatchCache::Tables tables_of(const Filter& filter) {
    return core_of(*filter.world).matches.tables(*filter.match);
}

bool goes_by_row(const Filter& filter) {
    return filter.given_count != 0 || filter.match->looked_up() != nullptr;
}

bool passes_by_row(const Filter& filter, Entity entity) {
    for (const Filter::Given& pair : filter.pairs()) {
        const bool has = core_of(*filter.world).storage.alive(pair.target) &&
                         relation_of(*pair.relation).has(entity, pair.target);
        if (has != pair.wanted) return false;
    }
    return filter.match->passes_lookups(
        [&](const LiveType& type) { return type.in_table_of(entity); });
}

/// The depths of many entities in one exclusive relation, at the cost of one visit to each
/// ancestor.
class Depths : NonCopyable {
  public:
    Depths(const LiveRelation& relation, ScratchRef memory)
        : relation_(relation), memory_(std::move(memory)) {}
    ~Depths() {
        for (const Entity entity : memory_->entities) memory_->by_slot[entity.index()] = 0;
    }

    std::size_t of(Entity entity) {
        std::vector<Entity>& climbed = memory_->entities;
        const std::size_t start = climbed.size();
        std::uint32_t known = 0;
        for (Entity at = entity; at && (known = memory_->by_slot[at.index()]) == 0;
             at = relation_.parent(at)) {
            memory_->by_slot[at.index()] = on_the_way;
            climbed.push_back(at);
        }
        if (known == on_the_way) {
            misuse(cat("parents_first on ", relation_.name(), " of ", entity,
                       ": its targets form a cycle"));
        }
        for (std::size_t i = climbed.size(); i-- > start;) {
            memory_->by_slot[climbed[i].index()] = ++known;
        }
        return known - 1;
    }

  private:
    /// Otherwise a slot holds one more than its depth, or 0.
    static constexpr std::uint32_t on_the_way = UINT32_MAX;

    const LiveRelation& relation_;
    ScratchRef memory_;
};

} // namespace

void ScratchRelease::operator()(Scratch* scratch) const { scratch->pool->release(scratch); }

Run Filter::find(Entity entity) const {
    const MatchCache::Tables tables = tables_of(*this);
    const Location location = tables.aspect.find(entity);
    if (!tables.by_id[location.table] || !passes_by_row(*this, entity)) return {};
    return {&tables.aspect.table(location.table), location.row, 1};
}

void WatchedLoop::begin(WorldData& world) {
    world_ = &world;
    id_ = core_of(world).indexes.new_loop();
}

void WatchedLoop::end() noexcept {
    core_of(*world_).indexes.each([&](IndexedType& type) { type.end_loop(id_); });
}

Scan::Scan(const Filter& filter, KeyWrites writes)
    : lock_(*filter.world), filter_(filter), driver_(filter.driver()) {
    const MatchCache::Tables tables = tables_of(filter);
    aspect_ = &tables.aspect;
    tables_ = tables.ordered;
    if (driver_.relation != nullptr) {
        position_ = relation_of(*driver_.relation).sources(driver_.target).first;
    }
    if (filter.sorter != nullptr) sort(*filter.sorter);
    if (filter.order != nullptr) sort_by_depth();
    if (writes != KeyWrites::none) loop_.begin(*filter.world);
    // A look-up cannot tell which row of a run the loop is at, so it reads them all.
    if (writes == KeyWrites::by_row) longest_run_ = KeyChanges::loop_rows;
}

void Scan::sort_by_depth() {
    ScratchPool& pool = core_of(*filter_.world).scratch;
    ScratchRef lists = pool.acquire();
    Depths depths(relation_of(*filter_.order), pool.acquire());
    std::vector<std::size_t>& starts = lists->numbers;
    for (Run run; next(run);) {
        for (const Entity entity : std::span(run.entities(), run.count)) {
            const std::size_t depth = depths.of(entity);
            if (depth + 1 >= starts.size()) starts.resize(depth + 2);
            ++starts[depth + 1];
            lists->more_entities.push_back(entity);
        }
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    lists->entities.resize(lists->more_entities.size());
    for (const Entity entity : lists->more_entities) {
        lists->entities[starts[depths.of(entity)]++] = entity;
    }
    sorted_ = std::move(lists);
    position_ = 0;
}

bool Scan::next(Run& run, bool one_will_do) {
    if (sorted_ == nullptr) {
        return driver_.relation == nullptr ? next_in_tables(run, one_will_do) : next_source(run);
    }
    if (position_ == sorted_->entities.size()) return false;
    const Location location = aspect_->find(sorted_->entities[position_++]);
    run = {&static_cast<const Aspect*>(aspect_)->table(location.table), location.row, 1,
           loop_.id()};
    return true;
}

bool Scan::next_in_tables(Run& run, bool one_will_do) {
    const bool by_row = goes_by_row(filter_);
    for (; !tables_.empty(); tables_ = tables_.subspan(1), position_ = 0) {
        const auto& table = static_cast<const LiveTable&>(*tables_[0]);
        const auto skip_while = [&](bool passing, std::size_t end) {
            while (position_ < end && passes_by_row(filter_, table.entity(position_)) == passing) {
                ++position_;
            }
        };
        if (by_row) skip_while(false, table.size);
        const std::size_t first = position_;
        if (first == table.size) continue;
        const std::size_t end = first + std::min(table.size - first, longest_run_);
        position_ = by_row ? first + 1 : end;
        if (!one_will_do) skip_while(true, end);
        run = {&table, first, position_ - first, loop_.id()};
        return true;
    }
    return false;
}

bool Scan::next_source(Run& run) {
    const LiveRelation& relation = relation_of(*driver_.relation);
    while (position_ != 0) {
        const auto slot = static_cast<std::uint32_t>(position_);
        position_ = relation.find(slot, driver_.target).link->next;
        run = filter_.find(relation.entity_at(slot));
        run.loop = loop_.id();
        if (run.table != nullptr) return true;
    }
    return false;
}

} // namespace stele::detail
