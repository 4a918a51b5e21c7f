// Which entities a query will match once the queue has run, for a batch or a despawn of all matches
// that is issued under a lock. It knows nothing of what observers will do.
//
// The cost follows the query's present matches and the queued changes to the types that it names.
#pragma once

#include "world/core/core.hpp"

#include <unordered_map>
#include <unordered_set>

namespace stele::detail {

class MatchForecast {
  public:
    explicit MatchForecast(Core& core) : core_(core) {}

    /// The one for the world's present queue.
    static MatchForecast& of(Core& core) {
        if (!core.commands.forecast) core.commands.forecast = std::make_shared<MatchForecast>(core);
        return *core.commands.forecast;
    }

    /// Ascending.
    [[nodiscard]] std::vector<Entity> matches(const Filter& filter);
    // These two know of the changes that the last `matches` did.
    /// What the part gives, or another pair that it would replace.
    [[nodiscard]] bool will_have_part(const Part& part, Entity entity) const;
    /// The component, or any pair of the relation.
    [[nodiscard]] bool will_have(const LiveType& type, Entity entity) const;

  private:
    void catch_up();
    /// With all that cascades from it.
    void note_despawn(Entity entity);
    /// Those that it has, and those that a queued pair gives it.
    [[nodiscard]] std::vector<Entity> possible_sources(const LiveType& relation,
                                                       Entity target) const;
    [[nodiscard]] std::vector<Entity> candidates(const Filter& filter) const;
    [[nodiscard]] bool will_have_pair(const LiveType& relation, Entity source, Entity target) const;
    [[nodiscard]] bool will_match(const Filter& filter, Entity entity) const;

    struct End {
        const LiveType* relation;
        Entity entity;
    };

    Core& core_;
    /// The other ends of the queued pairs, by source and by target.
    std::unordered_multimap<Entity, End> targets_;
    std::unordered_multimap<Entity, End> sources_;
    /// The entities that may gain or lose each type. Under null, those that are spawned.
    std::unordered_map<const LiveType*, std::vector<Entity>> changing_;
    std::unordered_set<Entity> despawned_;
    /// How many of the keys of `PendingWrites`, and of the queue's commands, it has taken in.
    std::size_t keys_seen_ = 0;
    std::size_t commands_seen_ = 0;
};

} // namespace stele::detail
