// The lists of pairs that callbacks are iterating. Each `require` is a `UsageError` if the change
// that it names would touch one.
#pragma once

#include <stele/relation.hpp>

#include <mutex>

namespace stele::detail {

class Pins {
  public:
    struct Pin {
        const LiveRelation* relation;
        Entity entity;
        Side side;
        friend bool operator==(const Pin&, const Pin&) = default;
    };

    /// Several threads that only read the world may hold these at once.
    class Held {
      public:
        Held(Pins& pins, const Pin& pin);
        Held(const Held&) = delete;
        Held& operator=(const Held&) = delete;
        ~Held();

      private:
        Pins& pins_;
        Pin pin_;
    };

    [[nodiscard]] bool empty() const { return pins_.empty(); }

    /// A null end stands for all the pairs of the other; two, for all of the relation.
    void require_free(const LiveRelation& relation, Entity source, Entity target) const {
        if (!empty()) check_pairs(relation, source, target);
    }
    /// Of a pair whose source may not exist yet.
    void require_addable(const LiveRelation& relation, Entity source, Entity target) const;
    void require_despawnable(Entity victim) const;
    void require_none(std::string_view action) const;

  private:
    void check_pairs(const LiveRelation& relation, Entity source, Entity target) const;

    std::mutex mutex_;
    std::vector<Pin> pins_;
};

} // namespace stele::detail
