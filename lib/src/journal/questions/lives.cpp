// A slot's generation only rises, unless the game restores an earlier world. So two keyframes show
// whether an entity was spawned or despawned between them, and nearly always whether there was a
// restore. Only the ticks themselves can rule one out, which is why `quick` has to be asked for.
#include "journal/questions/survey.hpp"
#include "snapshot/index/snapshot_index.hpp"
#include "transform/condition/unicode.hpp"
#include "transform/diff/names.hpp"

#include <stele/show.hpp>

namespace stele {

using namespace detail;

namespace {

/// Rises through the life of an entity: 0 before it, 1 during it and 2 after it.
int stage_of(const Snapshot& world, Entity entity) {
    const SlotIndex& slots = index_of(world).slots;
    return slots.alive(entity) ? 1 : slots.generation(entity.index()) > entity.generation() ? 2 : 0;
}

/// Whether `after` cannot follow from `before` by spawns and despawns alone.
bool shows_restore(const Snapshot& before, const Snapshot& after) {
    const SlotIndex& slots = index_of(after).slots;
    bool restored = false;
    for (const SectionRef& section : state_of(before).sections) {
        const bool living = section->shape->is_main_table();
        if (!living && section->shape->kind != SectionKind::free_slots) continue;
        each_head<Entity>(section->columns[0], [&](Entity id) {
            const std::uint32_t generation = slots.generation(id.index());
            restored = restored || generation < id.generation() ||
                       (living && generation == id.generation() && !slots.alive(id));
        });
    }
    return restored;
}

/// Is shown worlds in ascending order, and notes the lives of one entity or of one name.
class LifeTracker {
  public:
    explicit LifeTracker(Entity entity) : entity_(entity) {}
    LifeTracker(std::string_view name, bool any_case)
        : any_case_(any_case), name_(compared(name)) {}

    void see(const WorldAt& now) {
        const bool adjacent = last_ && last_->tick + 1 == now.tick;
        for (const Entity entity : suspects(now.world)) {
            const auto open = open_.find(entity);
            if (is_sought(now.world, entity) == (open != open_.end())) continue;
            if (open == open_.end()) {
                open_.emplace(entity, lives_.size());
                lives_.push_back({entity, {}, {now.tick, now.tick}, adjacent});
            } else {
                close(lives_[open->second], adjacent);
                open_.erase(open);
            }
        }
        last_ = now;
    }

    /// Whether `later` gives a reason to read the ticks between it and the last world seen.
    [[nodiscard]] bool is_surprised_by(const Snapshot& later) const {
        if (!last_ || shows_restore(last_->world, later)) return true;
        if (entity_) return stage_of(last_->world, entity_) != stage_of(later, entity_);
        return named_in(last_->world) != named_in(later);
    }

    std::vector<Life> finish() && {
        for (const auto& [entity, index] : open_) close(lives_[index], false);
        return std::move(lives_);
    }

  private:
    [[nodiscard]] std::string compared(std::string_view name) const {
        return any_case_ ? conditions::caseless(name) : conditions::normalized(name);
    }

    [[nodiscard]] std::vector<Entity> named_in(const Snapshot& world) const {
        return entities_named(world,
                              [&](std::string_view name) { return compared(name) == name_; });
    }

    [[nodiscard]] bool is_sought(const Snapshot& world, Entity entity) const {
        return world.alive(entity) && (entity_ || compared(name_of(world, entity)) == name_);
    }

    /// All that may have become or ceased to be what is sought, since the last world.
    std::vector<Entity> suspects(const Snapshot& world) {
        std::vector<Entity> found;
        if (!last_ || &last_->world.schema() != &world.schema()) {
            filter_ = entity_ ? DiffFilter{.entities = {entity_}}
                              : DiffFilter{.only = name_fields(world.schema())};
            found = entity_ ? filter_.entities : named_in(world);
            for (const auto& [entity, index] : open_) found.push_back(entity);
        } else if (!filter_.empty()) {
            for (const Change& change : diff(last_->world, world, filter_)) {
                if (!entity_ || change.type.empty()) found.push_back(change.entity);
            }
        }
        return found;
    }

    void close(Life& life, bool ended) const {
        life.name = name_of(last_->world, life.entity);
        life.ticks.end = last_->tick + 1;
        life.ended = ended;
    }

    Entity entity_;
    bool any_case_ = false;
    std::string name_;
    DiffFilter filter_;
    std::optional<WorldAt> last_;
    std::vector<Life> lives_;
    /// The place in `lives_` of each that goes on.
    std::map<Entity, std::size_t> open_;
};

/// The first and the last of these ticks and the keyframes between, descending.
Result<std::vector<Tick>> landmarks(Survey& survey, const Extent& ticks) {
    std::vector<Tick> found{ticks.span().end - 1};
    for (auto last = ticks.before(found.back()); last; last = ticks.before(found.back())) {
        STELE_LET(const Tick start, survey.chain_start(*last));
        found.push_back(std::max(start, ticks.span().first));
    }
    return found;
}

/// Whether reading every one of these ticks takes no more than a moment.
bool is_short(Survey& survey, const Extent& ticks) {
    constexpr std::uint64_t most_bytes = std::uint64_t{32} << 20;
    constexpr std::uint64_t bytes_of_any_tick = 8192;
    if (ticks.empty()) return true;
    const Result<Snapshot> world = survey.at(ticks.span().first);
    return ticks.count() <= most_bytes / (bytes_of_any_tick + (world ? world->pages().bytes : 0));
}

Result<void> track_quickly(Survey& survey, const Extent& ticks, const LifeTracker& tracker,
                           Survey::Visit see) {
    STELE_LET(const std::vector<Tick> stops, landmarks(survey, ticks));
    Tick next = stops.back();
    for (auto stop = stops.rbegin(); stop != stops.rend(); next = *stop++ + 1) {
        if (const Result<Snapshot> world = survey.at(*stop);
            world && !tracker.is_surprised_by(*world)) {
            survey.pass_over({std::exchange(next, *stop), *stop});
        }
        STELE_TRY(survey.each_world({next, *stop + 1}, see));
    }
    return {};
}

Result<Lives> find_lives(const Journal& journal, LifeTracker tracker, const LivesOptions& options) {
    Survey survey(journal);
    STELE_TRY(survey.start(options.ticks, options.progress));
    const auto see = [&](const WorldAt& now) -> Result<bool> {
        tracker.see(now);
        return true;
    };
    const Extent ticks = survey.held().within(options.ticks);
    STELE_TRY(options.quick && !is_short(survey, ticks) ? track_quickly(survey, ticks, tracker, see)
                                                        : survey.each_world(options.ticks, see));
    return Lives{std::move(tracker).finish(), survey.finish(options.ticks)};
}

} // namespace

Result<Lives> lives(const Journal& journal, Entity entity, const LivesOptions& options) {
    if (!entity) return invalid("the null entity never lives");
    return find_lives(journal, LifeTracker(entity), options);
}

Result<Lives> lives(const Journal& journal, std::string_view name, const LivesOptions& options) {
    if (name.empty()) return invalid("a name cannot be empty");
    return find_lives(journal, LifeTracker(name, options.any_case), options);
}

} // namespace stele
