// Where every part of a merge brings its conflicts and notices.
#pragma once

#include "snapshot/edit/order.hpp"
#include "snapshot/edit/renumber.hpp"

#include <stele/merge.hpp>

namespace stele::detail {

inline constexpr std::array both_sides{Side::ours, Side::theirs};

constexpr Side other_than(Side side) { return side == Side::ours ? Side::theirs : Side::ours; }

template <class T> struct Three {
    T base;
    T ours;
    T theirs;

    T& operator[](Side side) { return side == Side::ours ? ours : theirs; }
    const T& operator[](Side side) const { return side == Side::ours ? ours : theirs; }

    template <class Make> auto map(const Make& make) const {
        return Three<decltype(make(base))>{make(base), make(ours), make(theirs)};
    }
    /// What to take, unless the sides changed it in different ways.
    [[nodiscard]] const T* agreed() const {
        return theirs == base || theirs == ours ? &ours : ours == base ? &theirs : nullptr;
    }
};

class ConflictLog {
  public:
    /// The worlds may be renumbered while it is in use.
    ConflictLog(const Three<Snapshot>& worlds, const MergeOptions& options)
        : worlds_(worlds), options_(options) {}

    /// Ours stands in for a conflict that is not decided, so that the others can be found.
    Side decide(Conflict conflict);
    /// For one between the conflict's values, which have this type. Nothing if it is to be removed.
    std::optional<Value> decide_value(Conflict conflict, const Type& type);
    /// For one between the conflict's lists, which have this type. Nothing if both are to stay.
    std::optional<Side> decide_insert(Conflict conflict, const Type& type);
    /// A copy of the value for the field with this key, or nothing while that is not decided. Only
    /// the first call for a field raises its conflict.
    std::optional<Value> decide_new_field(const std::string& key, const Type& type,
                                          FunctionRef<Conflict()> make_conflict);

    void notice(std::string text) { outcome_.notices.push_back(std::move(text)); }
    /// `from` may be what an earlier call made of an id.
    void renumbered(Side side, Entity from, Entity to);
    /// Ends a batch of those, which all happen at once.
    void settle_ids();
    /// Names will also give the id that the base's file has for an entity.
    void renumbered_in_base(Entity from, Entity to) { ids_in_base_.emplace(to, from); }

    /// `2v0 "Key"`.
    [[nodiscard]] std::string name(Entity entity, Side side = Side::ours) const;
    /// `2v0 "Key" in 1v0 "Cellar"`, for one that has a parent.
    [[nodiscard]] std::string address(Entity entity, Side side = Side::ours) const;
    [[nodiscard]] std::string names(const Entities& entities) const;

    Result<Merge> finish(const Snapshot& world);

  private:
    const Conflict& record(Conflict conflict);
    /// These two give that of ours where the conflict is open, or its decision does not suit it.
    Side chosen_side(const Conflict& recorded);
    std::optional<Value> chosen_value(const Conflict& recorded, const Type& type);
    /// `Health.hp`, or `Likes -> 2v0 "Dog": much`.
    [[nodiscard]] std::string subject_of(const Conflict& conflict) const;
    [[nodiscard]] std::string owner_of(const Conflict& conflict) const;
    [[nodiscard]] const Snapshot& home_of(Entity entity, Side side) const;

    const Three<Snapshot>& worlds_;
    const MergeOptions& options_;
    Merge outcome_;
    std::optional<Error> bad_decision_;
    /// Each with the size of its JSON.
    std::map<std::string, std::pair<std::optional<Value>, std::size_t>> new_fields_;
    /// The sum of those sizes over the copies, since a few small files can ask for many.
    std::uint64_t copied_bytes_ = 0;
    /// Places in `outcome_.renumbered`, by the id after the last batch.
    std::map<std::pair<Side, Entity>, std::size_t> moved_;
    IdMap ids_in_base_;
};

/// A conflict that has these values.
inline Conflict between(Conflict conflict, Three<std::optional<Value>> values) {
    conflict.base = std::move(values.base);
    conflict.ours = std::move(values.ours);
    conflict.theirs = std::move(values.theirs);
    return conflict;
}

} // namespace stele::detail
