/// @file
/// Relations, which link a source entity to a target entity.
#pragma once

#include <stele/outcome.hpp>
#include <stele/pair_lists.hpp>

namespace stele {

class World;

namespace detail {
class Queue;

/// As the first member of a struct, this forces callers to initialise the other members by name.
struct NameTheMembers {
    constexpr explicit NameTheMembers() = default;
};
} // namespace detail

/// The position of a pair in the two lists of an ordered relation. For example, `{.in_sources = 0}`
/// makes the source the first of its target's sources.
///
/// A position past the end means the end. If you omit a position, a new pair goes to the end of
/// that list, and a moved pair stays where it is.
struct Placement {
    /// @cond
    detail::NameTheMembers named{};
    /// @endcond
    /// The pair's position among the source's targets.
    std::optional<std::size_t> in_targets{};
    /// The pair's position among the target's sources.
    std::optional<std::size_t> in_sources{};
};

/// The two entities of a pair, for `Relation::add_many` and `Relation::remove_many`.
struct PairEnds {
    Entity source;
    Entity target;
};

/// A pair and its payload, for `Relation::add_many`.
template <class R> struct PairWithPayload {
    Entity source;
    Entity target;
    R payload;
};

namespace detail {
struct PairRequest {
    Entity source;
    Entity target;
    bool overwrite = false;
    const Placement* placement = nullptr;
};

/// An array of `PairEnds` or `PairWithPayload`, by the members of its first element.
struct PairArray {
    const Entity* source = nullptr;
    const Entity* target = nullptr;
    /// Null for a tag.
    const void* payload = nullptr;
    std::size_t stride = 0;
    std::size_t size = 0;
};

/// The changes to a relation, in a form that does not depend on its payload type.
struct PairWriter {
    /// `put` with no overwriting and no placement. Its arguments pass in registers.
    Outcome add(Entity source, Entity target, const void* payload) const;
    [[nodiscard]] std::size_t add_many(const PairArray& pairs) const;
    [[nodiscard]] std::size_t remove_many(std::span<const PairEnds> pairs) const;
    Outcome put(const PairRequest& request, const void* payload) const;
    /// Pass a null payload for a tag relation.
    Outcome put_value(const PairRequest& request, const Value* payload) const;
    [[nodiscard]] Outcome remove(Entity source, Entity target) const;
    [[nodiscard]] std::size_t remove_targets(Entity source) const;
    [[nodiscard]] std::size_t remove_sources(Entity target) const;
    [[nodiscard]] std::size_t clear() const;
    [[nodiscard]] Outcome move(Entity source, Entity target, Placement placement) const;
    /// Null when there is no such pair.
    [[nodiscard]] void* edit(Entity source, Entity target) const;
    /// All of the source's payloads are about to be handed out for writing.
    void edit_all(Entity source) const;
    [[nodiscard]] bool set_field(Entity source, Entity target, std::string_view path,
                                 const Value& value) const;

    WorldData* world;
    LiveRelation* relation;
    /// Where changes are recorded; null if they go to the world.
    Queue* buffer;
};
} // namespace detail

/// The read-only functions of a `Relation` that do not depend on its payload type.
class RelationView {
  public:
    /// The number of pairs in the whole relation.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool has(Entity source, Entity target) const;
    /// Returns the entities that `source` points to. `PairSpan` says what a loop over them may
    /// change.
    [[nodiscard]] Targets targets(Entity source) const { return Targets(watch(source)); }
    /// Returns the entities that point to `target`. `Sources` says what a loop over them may
    /// change.
    [[nodiscard]] Sources sources(Entity target) const { return {relation_, view_, target}; }

    /// Returns the source's target in an exclusive relation, or null if it has none. Under a lock,
    /// the answer agrees with `has`.
    [[nodiscard]] Entity target(Entity source) const {
        if (!view_.by_source->exclusive()) refuse_target(source);
        if (*view_.pending != 0) return pending_target(source);
        const detail::PairList list = view_.pairs(source);
        return list.size == 0 ? Entity() : *list.targets;
    }
    /// Follows an exclusive relation from `entity` to its target, that target's target, and so on.
    /// Returns the living entities on the way, nearest first. A cycle throws `UsageError`.
    [[nodiscard]] std::vector<Entity> ancestors(Entity entity) const;
    /// The number of entities that `ancestors` returns. A root has depth 0.
    [[nodiscard]] std::size_t depth(Entity entity) const;
    /// Returns the sources of `entity`, their sources, and so on. Each appears once, and `entity`
    /// itself never appears.
    [[nodiscard]] std::vector<Entity> descendants(Entity entity) const;

    /// Reads one field of a payload by its path, as `World::get_field` does for a component.
    [[nodiscard]] std::optional<Value> get_field(Entity source, Entity target,
                                                 std::string_view path) const;

  protected:
    /// @cond
    RelationView(detail::WorldData& world, detail::TypeData& type);

    [[nodiscard]] detail::WatchedTargets watch(Entity source) const {
        view_.by_source->settle();
        return {relation_, view_.by_source, view_.by_source->changes(), source,
                view_.pairs(source)};
    }

    /// Null when there is no such pair.
    [[nodiscard]] void* payload_of(Entity source, Entity target) const;
    /// The payload of a pair that is in the lists, ignoring any queued change to it.
    [[nodiscard]] void* listed_payload(Entity source, Entity target) const;
    [[nodiscard]] std::optional<Value> payload_value(Entity source, Entity target) const;

    detail::WorldData* world_;
    detail::LiveRelation* relation_;
    /// @endcond

  private:
    [[noreturn]] void refuse_target(Entity source) const;
    [[nodiscard]] STELE_DETAIL_PURE Entity pending_target(Entity source) const noexcept;

    detail::PairView view_;
};

/// A handle to all the pairs of one relation. Get it from `World::relation`. A pair links a source
/// entity to a target entity, and holds a payload of type `R` unless `R` is empty. The handle is
/// valid as long as its world, or as long as the command buffer that it came from.
///
/// `R` is const for a const world. It is `Value` for a relation that was looked up by name. In that
/// case, passing a payload to a tag relation, or omitting one that is needed, throws `UsageError`.
/// In the signatures, `Payload` is `R` without the const.
template <class R> class Relation : public RelationView {
    using Payload = std::remove_const_t<R>;
    static constexpr bool dynamic = std::is_same_v<Payload, Value>;
    static constexpr bool tag = !detail::needs_storage<Payload>;

  public:
    /// Adds a pair to a tag relation. In an exclusive relation, the new pair replaces the source's
    /// old pair.
    ///
    /// Returns false and changes nothing if either entity is dead, if the pair exists, or if the
    /// entities are the same and the relation lacks `allow_self`.
    Outcome add(Entity source, Entity target) { return write({source, target}); }
    /// Adds a pair with a payload, under the same rules as the overload for tags.
    Outcome add(Entity source, Entity target, const Payload& payload) {
        return write({source, target}, payload);
    }

    /// Like `add`, but also succeeds if the pair already exists.
    Outcome set(Entity source, Entity target) { return write({source, target, true}); }
    /// Like `add`, but if the pair already exists, overwrites its payload and succeeds.
    Outcome set(Entity source, Entity target, const Payload& payload) {
        return write({source, target, true}, payload);
    }

    /// Like `add`, but puts the pair at a chosen position in the lists of an ordered relation.
    Outcome insert(Entity source, Entity target, Placement placement) {
        return write({source, target, false, &placement});
    }
    /// Like the other `insert`, for a relation with a payload.
    Outcome insert(Entity source, Entity target, Placement placement, const Payload& payload) {
        return write({source, target, false, &placement}, payload);
    }

    /// Adds each pair in turn as `add` does, but faster. Returns the number of pairs that were
    /// added, not counting queued pairs. The array must not move or change during the call.
    std::size_t add_many(std::span<const PairEnds> pairs) {
        static_assert(tag || dynamic, "stele: this relation has a payload; pass one");
        if (pairs.empty()) return 0;
        return writer().add_many(
            {&pairs[0].source, &pairs[0].target, nullptr, sizeof(PairEnds), pairs.size()});
    }
    /// Like the other `add_many`, for a relation with a payload.
    std::size_t add_many(std::span<const PairWithPayload<Payload>> pairs) {
        static_assert(!tag, "stele: this relation is a tag and has no payload");
        if constexpr (dynamic) {
            std::size_t added = 0;
            for (const auto& pair : pairs) {
                added += add(pair.source, pair.target, pair.payload) ? 1U : 0U;
            }
            return added;
        } else {
            if (pairs.empty()) return 0;
            return writer().add_many({&pairs[0].source, &pairs[0].target,
                                      std::addressof(pairs[0].payload), sizeof pairs[0],
                                      pairs.size()});
        }
    }

    /// Removes a pair. Returns false if there is no such pair.
    Outcome remove(Entity source, Entity target) { return writer().remove(source, target); }
    /// Removes each pair in turn as `remove` does, but faster. Returns the number of pairs that
    /// were removed, not counting queued removals. The array must not move or change during the
    /// call.
    std::size_t remove_many(std::span<const PairEnds> pairs) { return writer().remove_many(pairs); }
    /// Removes all pairs with this source. Returns their number, or 0 if the removal is queued.
    std::size_t remove_targets(Entity source) { return writer().remove_targets(source); }
    /// Removes all pairs with this target. Returns their number, or 0 if the removal is queued. For
    /// a dead target under `Cleanup::ignore`, it has to scan every slot.
    std::size_t remove_sources(Entity target) { return writer().remove_sources(target); }
    /// Removes every pair of the relation. Returns their number, or 0 if the removal is queued.
    std::size_t clear() { return writer().clear(); }

    /// Moves a pair within the lists of an ordered relation. Returns false if there is no such
    /// pair.
    Outcome move(Entity source, Entity target, Placement placement) {
        return writer().move(source, target, placement);
    }

    /// Writes one field of a payload by its path, as `World::set_field` does for a component.
    bool set_field(Entity source, Entity target, std::string_view path, const Value& value) {
        return writer().set_field(source, target, path, value);
    }

    /// Returns a pair's payload as a `const R*`, which is null if there is no such pair. A relation
    /// that was looked up by name returns a `std::optional<Value>` instead.
    [[nodiscard]] auto get(Entity source, Entity target) const {
        if constexpr (dynamic) {
            return payload_value(source, target);
        } else {
            return typed<const R>(payload_of(source, target));
        }
    }
    /// Returns a writable pointer to a pair's payload, or null if there is no such pair. Readers
    /// see the pair as changed.
    [[nodiscard]] R* edit(Entity source, Entity target) {
        return typed<Payload>(writer().edit(source, target));
    }

    /// Returns the payloads of the source's pairs, in the same order as `targets(source)`.
    [[nodiscard]] Payloads<const R> payloads(Entity source) const {
        require_references();
        return Payloads<const R>(watch(source));
    }
    /// Like `payloads`, but writable. Readers see each of the pairs as changed.
    [[nodiscard]] Payloads<R> edit_payloads(Entity source) {
        require_references();
        writer().edit_all(source);
        return Payloads<R>(watch(source));
    }

    /// Calls `visit(Entity target)` or `visit(Entity target, const R& payload)` for each of the
    /// source's targets.
    template <class Visit> void each_target(Entity source, Visit&& visit) const {
        for (const Entity target : targets(source)) {
            call<const R&>(visit, target, [&] { return listed_payload(source, target); });
        }
    }
    /// Calls `visit(Entity source)` or `visit(Entity source, const R& payload)` for each of the
    /// target's sources. The payload is a copy, because adding a pair to that source would move the
    /// original.
    template <class Visit> void each_source(Entity target, Visit&& visit) const {
        for (const Entity source : sources(target)) {
            call<const Payload>(visit, source, [&] { return listed_payload(source, target); });
        }
    }

  private:
    friend class World;
    friend class JobCommands;
    template <class> friend class SharedRelation;

    explicit Relation(detail::WorldData& world, detail::TypeData& type,
                      detail::Queue* buffer = nullptr)
        : RelationView(world, type), buffer_(buffer) {}

    template <class Passed, class Visit, class Find>
    static void call(Visit& visit, Entity other, [[maybe_unused]] const Find& find_payload) {
        static_assert(
            std::disjunction_v<std::is_invocable<Visit&, Entity>,
                               std::is_invocable<Visit&, Entity, const R&>>,
            "stele: each_target and each_source call (Entity) or (Entity, const payload&)");
        if constexpr (std::is_invocable_v<Visit&, Entity>) {
            visit(other);
        } else if constexpr (std::is_invocable_v<Visit&, Entity, const R&>) {
            Passed payload = *typed<const R>(find_payload());
            visit(other, payload);
        }
    }

    [[nodiscard]] detail::PairWriter writer() const {
        static_assert(!std::is_const_v<R>, "stele: a relation of a const world cannot be changed");
        return {world_, relation_, buffer_};
    }

    static constexpr void require_references() {
        static_assert(!tag, "stele: this relation is a tag and has no payload");
        static_assert(
            !dynamic,
            "stele: a relation reached by name has get and set, but no references to payloads");
    }
    template <class T> static T* typed(void* payload) {
        require_references();
        return static_cast<T*>(payload);
    }

    STELE_DETAIL_INLINE Outcome write(const detail::PairRequest& request) {
        static_assert(tag || dynamic, "stele: this relation has a payload; pass one");
        return dynamic ? writer().put_value(request, nullptr) : put(request, nullptr);
    }

    STELE_DETAIL_INLINE Outcome write(const detail::PairRequest& request, const Payload& payload) {
        static_assert(!tag, "stele: this relation is a tag and has no payload");
        if constexpr (dynamic) {
            return writer().put_value(request, &payload);
        } else {
            // The payload may be another pair's, and move when the list grows.
            const Payload copy = payload;
            return put(request, &copy);
        }
    }

    STELE_DETAIL_INLINE Outcome put(const detail::PairRequest& request, const void* payload) {
        return request.overwrite || request.placement != nullptr
                   ? writer().put(request, payload)
                   : writer().add(request.source, request.target, payload);
    }

    detail::Queue* buffer_;
};

} // namespace stele
