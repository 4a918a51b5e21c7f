#pragma once

#include <stele/outcome.hpp>
#include <stele/pair_lists.hpp>

namespace stele {

class World;

namespace detail {
class Queue;

/// As the first member of a struct, it makes the others be given by name.
struct NameTheMembers {
    constexpr explicit NameTheMembers() = default;
};
} // namespace detail

/// Where a pair of an ordered relation goes: `{.in_sources = 0}` makes it the target's first. A
/// position past the end means the end. One left out means the end for a new pair, and no change
/// for one that is moved.
struct Placement {
    detail::NameTheMembers named{};
    std::optional<std::size_t> in_targets{};
    std::optional<std::size_t> in_sources{};
};

/// A pair, for the calls that take many.
struct PairEnds {
    Entity source;
    Entity target;
};

/// The same with its payload.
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

/// What can be done to any relation, whatever its payload.
struct PairWriter {
    /// `put` with no overwriting and no placement. Its arguments pass in registers.
    Outcome add(Entity source, Entity target, const void* payload) const;
    [[nodiscard]] std::size_t add_many(const PairArray& pairs) const;
    [[nodiscard]] std::size_t remove_many(std::span<const PairEnds> pairs) const;
    Outcome put(const PairRequest& request, const void* payload) const;
    /// A null payload is that of a tag.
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

/// What can be asked of any relation, whatever its payload.
class RelationView {
  public:
    /// The number of pairs.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool has(Entity source, Entity target) const;
    [[nodiscard]] Targets targets(Entity source) const { return Targets(watch(source)); }
    [[nodiscard]] Sources sources(Entity target) const { return {relation_, view_, target}; }

    /// The target of an exclusive relation, or null. Under a lock it agrees with `has`.
    [[nodiscard]] Entity target(Entity source) const {
        if (!view_.by_source->exclusive()) refuse_target(source);
        if (*view_.pending != 0) return pending_target(source);
        const detail::PairList list = view_.pairs(source);
        return list.size == 0 ? Entity() : *list.targets;
    }
    /// The living targets above `entity` in an exclusive relation, nearest first. A cycle is a
    /// `UsageError`.
    [[nodiscard]] std::vector<Entity> ancestors(Entity entity) const;
    /// How many those are: a root is 0.
    [[nodiscard]] std::size_t depth(Entity entity) const;
    /// Its sources, then theirs and so on, each once and never `entity` itself.
    [[nodiscard]] std::vector<Entity> descendants(Entity entity) const;

    /// One field of a payload; see `World::get_field`.
    [[nodiscard]] std::optional<Value> get_field(Entity source, Entity target,
                                                 std::string_view path) const;

  protected:
    RelationView(detail::WorldData& world, detail::TypeData& type);

    [[nodiscard]] detail::WatchedTargets watch(Entity source) const {
        view_.by_source->settle();
        return {relation_, view_.by_source, view_.by_source->changes(), source,
                view_.pairs(source)};
    }

    /// Null when there is no such pair.
    [[nodiscard]] void* payload_of(Entity source, Entity target) const;
    /// Of a pair that is in the lists, whatever the queue will do to it.
    [[nodiscard]] void* listed_payload(Entity source, Entity target) const;
    [[nodiscard]] std::optional<Value> payload_value(Entity source, Entity target) const;

    detail::WorldData* world_;
    detail::LiveRelation* relation_;

  private:
    [[noreturn]] void refuse_target(Entity source) const;
    [[nodiscard]] STELE_DETAIL_PURE Entity pending_target(Entity source) const noexcept;

    detail::PairView view_;
};

/// A handle to all pairs of one relation, valid as long as its world, or the buffer that it came
/// from. `R` is const for a const world, and `Value` for a relation reached by name, where using a
/// tag as a payload or the reverse is a `UsageError`.
template <class R> class Relation : public RelationView {
    using Payload = std::remove_const_t<R>;
    static constexpr bool dynamic = std::is_same_v<Payload, Value>;
    static constexpr bool tag = !detail::needs_storage<Payload>;

  public:
    /// False, changing nothing, for a dead end, a pair that exists, or a self pair without
    /// `allow_self`. An exclusive relation drops the source's old pair.
    Outcome add(Entity source, Entity target) { return write({source, target}); }
    Outcome add(Entity source, Entity target, const Payload& payload) {
        return write({source, target}, payload);
    }

    /// As `add`, but a pair that exists is a success and takes the payload.
    Outcome set(Entity source, Entity target) { return write({source, target, true}); }
    Outcome set(Entity source, Entity target, const Payload& payload) {
        return write({source, target, true}, payload);
    }

    /// As `add`, at a place in the lists of an ordered relation.
    Outcome insert(Entity source, Entity target, Placement placement) {
        return write({source, target, false, &placement});
    }
    Outcome insert(Entity source, Entity target, Placement placement, const Payload& payload) {
        return write({source, target, false, &placement}, payload);
    }

    /// As `add` for each pair in turn, but quicker. Returns how many were added, not counting
    /// those that are queued. The array must not move or change meanwhile.
    std::size_t add_many(std::span<const PairEnds> pairs) {
        static_assert(tag || dynamic, "stele: this relation has a payload; pass one");
        if (pairs.empty()) return 0;
        return writer().add_many(
            {&pairs[0].source, &pairs[0].target, nullptr, sizeof(PairEnds), pairs.size()});
    }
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

    Outcome remove(Entity source, Entity target) { return writer().remove(source, target); }
    /// As `remove` for each pair in turn; see `add_many`.
    std::size_t remove_many(std::span<const PairEnds> pairs) { return writer().remove_many(pairs); }
    /// These return how many pairs went: 0 when they are queued.
    std::size_t remove_targets(Entity source) { return writer().remove_targets(source); }
    /// For a dead target under `Cleanup::ignore`, this looks at every slot.
    std::size_t remove_sources(Entity target) { return writer().remove_sources(target); }
    std::size_t clear() { return writer().clear(); }

    /// Moves a pair of an ordered relation. False when there is no such pair.
    Outcome move(Entity source, Entity target, Placement placement) {
        return writer().move(source, target, placement);
    }

    /// Edits one field of a payload; see `World::set_field`.
    bool set_field(Entity source, Entity target, std::string_view path, const Value& value) {
        return writer().set_field(source, target, path, value);
    }

    /// A `const R*`, or an `std::optional<Value>`: null or nothing when there is no such pair.
    [[nodiscard]] auto get(Entity source, Entity target) const {
        if constexpr (dynamic) {
            return payload_value(source, target);
        } else {
            return typed<const R>(payload_of(source, target));
        }
    }
    [[nodiscard]] R* edit(Entity source, Entity target) {
        return typed<Payload>(writer().edit(source, target));
    }

    /// Aligned with `targets(source)`.
    [[nodiscard]] Payloads<const R> payloads(Entity source) const {
        require_references();
        return Payloads<const R>(watch(source));
    }
    [[nodiscard]] Payloads<R> edit_payloads(Entity source) {
        require_references();
        writer().edit_all(source);
        return Payloads<R>(watch(source));
    }

    /// A loop over `targets` that calls `visit(Entity target)` or
    /// `visit(Entity target, const R& payload)`.
    template <class Visit> void each_target(Entity source, Visit&& visit) const {
        for (const Entity target : targets(source)) {
            call<const R&>(visit, target, [&] { return listed_payload(source, target); });
        }
    }
    /// The same over `sources`. The payload is a copy, since adding to that source's list would
    /// move it.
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
