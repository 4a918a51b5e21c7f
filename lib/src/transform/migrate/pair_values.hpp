#pragma once

#include <stele/value.hpp>

#include <map>

namespace stele::detail {

/// The pairs of one relation with dynamic payloads. Both sides keep their order, and no rule of the
/// relation is enforced.
class PairValues {
  public:
    [[nodiscard]] bool empty() const { return pairs_.empty(); }
    /// Null when there is no such pair.
    [[nodiscard]] Value* find(Entity source, Entity target);
    /// Last on both sides, unless it is there already.
    void set(Entity source, Entity target, Value payload);
    bool erase(Entity source, Entity target);
    void move_to_last_source(Entity source, Entity target);

    [[nodiscard]] std::vector<Entity> targets(Entity source) const {
        return others(targets_, source);
    }
    [[nodiscard]] std::vector<Entity> sources(Entity target) const {
        return others(sources_, target);
    }
    /// By source, then in the order of its targets.
    [[nodiscard]] std::vector<std::pair<Entity, Entity>> all() const;

  private:
    /// The other end, by one end and a number that only grows.
    using Side = std::map<std::pair<Entity, std::uint64_t>, Entity>;
    struct Kept {
        Value payload;
        std::uint64_t among_targets = 0;
        std::uint64_t among_sources = 0;
    };
    static std::vector<Entity> others(const Side& side, Entity end);

    std::map<std::pair<Entity, Entity>, Kept> pairs_;
    Side targets_;
    Side sources_;
    std::uint64_t last_ = 0;
};

} // namespace stele::detail
