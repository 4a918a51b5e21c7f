#pragma once

#include <stele/detail/storage.hpp>

#include <iterator>

namespace stele {

class World;

namespace detail {
class LiveRelation;
}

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
        std::uint32_t next_ = 0;
    };

    [[nodiscard]] Iterator begin() const;
    [[nodiscard]] Iterator end() const { return {}; }
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool empty() const { return size() == 0; }
    /// Null when there is none.
    [[nodiscard]] Entity front() const { return *begin(); }
    [[nodiscard]] Entity back() const;
    /// Walks the list; null past its end.
    Entity operator[](std::size_t position) const;

  private:
    friend class RelationReader;
    Sources(const detail::LiveRelation* relation, Entity target)
        : relation_(relation), target_(target) {}
    const detail::LiveRelation* relation_;
    Entity target_;
};

/// Where a pair of an ordered relation goes. A position past the end means the end. One left out
/// means the end for a new pair, and no change for one that is moved.
struct Placement {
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
} // namespace detail

/// What can be asked of any relation, whatever its payload. Spans and pointers are valid until the
/// source's pairs change.
class RelationReader {
  public:
    /// The number of pairs.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool has(Entity source, Entity target) const;
    [[nodiscard]] std::span<const Entity> targets(Entity source) const;
    [[nodiscard]] Sources sources(Entity target) const { return {relation_, target}; }

    /// The target of an exclusive relation, or null.
    [[nodiscard]] Entity target(Entity source) const;
    /// The living targets above `entity` in an exclusive relation, nearest first. A cycle is a
    /// `UsageError`.
    [[nodiscard]] std::vector<Entity> ancestors(Entity entity) const;
    /// How many those are: a root is 0.
    [[nodiscard]] std::size_t depth(Entity entity) const;
    /// Its sources, then theirs and so on, each once and never `entity` itself.
    [[nodiscard]] std::vector<Entity> descendants(Entity entity) const;

  protected:
    explicit RelationReader(detail::TypeData& type);

    /// Null when there is no such pair.
    [[nodiscard]] void* payload(Entity source, Entity target, bool writing) const;
    [[nodiscard]] void* payloads_of(Entity source, bool writing) const;
    [[nodiscard]] std::optional<Value> payload_value(Entity source, Entity target) const;

    detail::LiveRelation* relation_;
};

/// What can be done to any relation, whatever its payload.
class RelationWriter : public RelationReader {
  public:
    bool remove(Entity source, Entity target);
    /// These return how many pairs went.
    std::size_t remove_targets(Entity source);
    /// For a dead target under `Cleanup::ignore`, this looks at every slot.
    std::size_t remove_sources(Entity target);
    std::size_t clear();

    /// Moves a pair of an ordered relation. False when there is no such pair.
    bool move(Entity source, Entity target, Placement placement);

  protected:
    using RelationReader::RelationReader;

    bool put(const detail::PairRequest& request, const void* payload);
    /// A null payload is that of a tag.
    bool put_value(const detail::PairRequest& request, const Value* payload);
};

/// A handle to all pairs of one relation, valid as long as its world. `R` is const for a const
/// world, and `Value` for a relation reached by name, where using a tag as a payload or the reverse
/// is a `UsageError`.
template <class R>
class Relation : public std::conditional_t<std::is_const_v<R>, RelationReader, RelationWriter> {
    using Base = std::conditional_t<std::is_const_v<R>, RelationReader, RelationWriter>;
    using Payload = std::remove_const_t<R>;
    static constexpr bool dynamic = std::is_same_v<Payload, Value>;
    static constexpr bool tag = !detail::needs_storage<Payload>;

  public:
    /// False, changing nothing, for a dead end, a pair that exists, or a self pair without
    /// `allow_self`. An exclusive relation drops the source's old pair.
    bool add(Entity source, Entity target) { return write({source, target}); }
    bool add(Entity source, Entity target, const Payload& payload) {
        return write({source, target}, payload);
    }

    /// As `add`, but a pair that exists is a success and takes the payload.
    bool set(Entity source, Entity target) { return write({source, target, true}); }
    bool set(Entity source, Entity target, const Payload& payload) {
        return write({source, target, true}, payload);
    }

    /// As `add`, at a place in the lists of an ordered relation.
    bool insert(Entity source, Entity target, Placement placement) {
        return write({source, target, false, &placement});
    }
    bool insert(Entity source, Entity target, Placement placement, const Payload& payload) {
        return write({source, target, false, &placement}, payload);
    }

    /// A `const R*`, or an `std::optional<Value>`: null or nothing when there is no such pair.
    [[nodiscard]] auto get(Entity source, Entity target) const {
        if constexpr (dynamic) {
            return this->payload_value(source, target);
        } else {
            return typed<const R>(this->payload(source, target, false));
        }
    }
    [[nodiscard]] R* edit(Entity source, Entity target) {
        return typed<Payload>(this->payload(source, target, writable()));
    }

    /// Aligned with `targets(source)`.
    [[nodiscard]] std::span<const R> payloads(Entity source) const {
        return {typed<const R>(this->payloads_of(source, false)), this->targets(source).size()};
    }
    [[nodiscard]] std::span<R> edit_payloads(Entity source) {
        return {typed<Payload>(this->payloads_of(source, writable())),
                this->targets(source).size()};
    }

  private:
    friend class World;

    explicit Relation(detail::TypeData& type) : Base(type) {}

    static constexpr bool writable() {
        static_assert(!std::is_const_v<R>, "stele: a relation of a const world cannot be changed");
        return true;
    }

    template <class T> static T* typed(void* payload) {
        static_assert(!tag, "stele: this relation is a tag and has no payload");
        static_assert(
            !dynamic,
            "stele: a relation reached by name has get and set, but no references to payloads");
        return static_cast<T*>(payload);
    }

    bool write(const detail::PairRequest& request) {
        static_assert(tag || dynamic, "stele: this relation has a payload; pass one");
        return writable() && this->put_value(request, nullptr);
    }

    bool write(const detail::PairRequest& request, const Payload& payload) {
        static_assert(!tag, "stele: this relation is a tag and has no payload");
        if constexpr (dynamic) {
            return writable() && this->put_value(request, &payload);
        } else {
            // The payload may be another pair's, and move when the list grows.
            const Payload copy = payload;
            return writable() && this->put(request, &copy);
        }
    }
};

} // namespace stele
