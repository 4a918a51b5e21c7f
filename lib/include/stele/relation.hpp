#pragma once

#include <stele/detail/pair_storage.hpp>
#include <stele/outcome.hpp>

#include <iterator>

namespace stele {

class World;

namespace detail {
class LiveRelation;
class Queue;
} // namespace detail

/// The sources of one target, in order. The one being visited may be removed or despawned. If the
/// next one goes, as a cascade can make it, advancing is a `UsageError`: copy the list first.
class Sources {
  public:
    class Iterator {
      public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = Entity;
        using difference_type = std::ptrdiff_t;
        using pointer = const Entity*;
        using reference = Entity;

        Iterator() = default;
        Entity operator*() const { return source_; }
        Iterator& operator++();
        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        friend bool operator==(const Iterator& a, const Iterator& b) {
            return a.source_ == b.source_;
        }

      private:
        friend class Sources;
        const detail::LiveRelation* relation_ = nullptr;
        Entity target_;
        Entity source_;
        Entity next_;
    };

    [[nodiscard]] Iterator begin() const;
    [[nodiscard]] Iterator end() const { return {}; }
    [[nodiscard]] std::size_t size() const { return view_.sources(target_).size; }
    [[nodiscard]] bool empty() const { return size() == 0; }
    /// Null when there is none.
    [[nodiscard]] Entity front() const { return *begin(); }
    [[nodiscard]] Entity back() const;
    /// Walks the list; null past its end.
    Entity operator[](std::size_t position) const;

  private:
    friend class RelationView;
    Sources(const detail::LiveRelation* relation, detail::PairView view, Entity target)
        : relation_(relation), view_(view), target_(target) {}
    const detail::LiveRelation* relation_;
    detail::PairView view_;
    Entity target_;
};

namespace detail {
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

namespace detail {
struct PairRequest {
    Entity source;
    Entity target;
    bool overwrite = false;
    const Placement* placement = nullptr;
};
/// Which of an entity's two lists.
enum class Side : std::uint8_t { targets, sources };

/// What can be done to any relation, whatever its payload.
struct PairWriter {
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
    [[nodiscard]] void* edit_all(Entity source) const;
    [[nodiscard]] bool set_field(Entity source, Entity target, std::string_view path,
                                 const Value& value) const;

    LiveRelation* relation;
    /// Where changes are recorded; null if they go to the world.
    Queue* buffer;
};
} // namespace detail

/// What can be asked of any relation, whatever its payload. Spans and pointers are valid until the
/// source's pairs change.
class RelationView {
  public:
    /// The number of pairs.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool has(Entity source, Entity target) const;
    [[nodiscard]] std::span<const Entity> targets(Entity source) const {
        const detail::PairList list = view_.pairs(source);
        return {list.targets, list.size};
    }
    [[nodiscard]] Sources sources(Entity target) const { return {relation_, view_, target}; }

    /// The target of an exclusive relation, or null.
    [[nodiscard]] Entity target(Entity source) const {
        if (!view_.by_source->exclusive()) refuse_target(source);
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
    explicit RelationView(detail::TypeData& type);

    void each_of(Entity entity, detail::Side side,
                 detail::FunctionRef<void(Entity other, const void* payload)> visit) const;

    /// Null when there is no such pair.
    [[nodiscard]] void* payload_of(Entity source, Entity target) const;
    [[nodiscard]] void* payloads_of(Entity source) const { return view_.pairs(source).payloads; }
    [[nodiscard]] std::optional<Value> payload_value(Entity source, Entity target) const;

    detail::LiveRelation* relation_;

  private:
    [[noreturn]] void refuse_target(Entity source) const;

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

    Outcome remove(Entity source, Entity target) { return writer().remove(source, target); }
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
    [[nodiscard]] std::span<const R> payloads(Entity source) const {
        return {typed<const R>(payloads_of(source)), targets(source).size()};
    }
    [[nodiscard]] std::span<R> edit_payloads(Entity source) {
        return {typed<Payload>(writer().edit_all(source)), targets(source).size()};
    }

    /// Calls `visit(Entity target)` or `visit(Entity target, const R& payload)`. Meanwhile other
    /// changes are made at once, but one that would add, remove or move one of these pairs is a
    /// `UsageError`. Under a lock it is queued as usual.
    template <class Visit> void each_target(Entity source, Visit&& visit) const {
        each(source, detail::Side::targets, visit);
    }
    /// The payload is a copy, since adding to that source's list would move it.
    template <class Visit> void each_source(Entity target, Visit&& visit) const {
        each(target, detail::Side::sources, visit);
    }

  private:
    friend class World;
    friend class JobCommands;
    template <class> friend class SharedRelation;

    explicit Relation(detail::TypeData& type, detail::Queue* buffer = nullptr)
        : RelationView(type), buffer_(buffer) {}

    template <class Visit> void each(Entity entity, detail::Side side, Visit& visit) const {
        static_assert(
            std::disjunction_v<std::is_invocable<Visit&, Entity>,
                               std::is_invocable<Visit&, Entity, const R&>>,
            "stele: each_target and each_source call (Entity) or (Entity, const payload&)");
        each_of(entity, side, [&](Entity other, [[maybe_unused]] const void* payload) {
            if constexpr (std::is_invocable_v<Visit&, Entity>) {
                visit(other);
            } else if constexpr (std::is_invocable_v<Visit&, Entity, const R&>) {
                const R& stored = *typed<const R>(const_cast<void*>(payload));
                side == detail::Side::targets ? void(visit(other, stored))
                                              : void(visit(other, Payload(stored)));
            }
        });
    }

    [[nodiscard]] detail::PairWriter writer() const {
        static_assert(!std::is_const_v<R>, "stele: a relation of a const world cannot be changed");
        return {relation_, buffer_};
    }

    template <class T> static T* typed(void* payload) {
        static_assert(!tag, "stele: this relation is a tag and has no payload");
        static_assert(
            !dynamic,
            "stele: a relation reached by name has get and set, but no references to payloads");
        return static_cast<T*>(payload);
    }

    Outcome write(const detail::PairRequest& request) {
        static_assert(tag || dynamic, "stele: this relation has a payload; pass one");
        return dynamic ? writer().put_value(request, nullptr) : writer().put(request, nullptr);
    }

    Outcome write(const detail::PairRequest& request, const Payload& payload) {
        static_assert(!tag, "stele: this relation is a tag and has no payload");
        if constexpr (dynamic) {
            return writer().put_value(request, &payload);
        } else {
            // The payload may be another pair's, and move when the list grows.
            const Payload copy = payload;
            return writer().put(request, &copy);
        }
    }

    detail::Queue* buffer_;
};

} // namespace stele
