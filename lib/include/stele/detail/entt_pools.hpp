// One pool of an EnTT registry, or one variable of its context, as a bridge saves and restores it.
// They keep no pointer into the registry, since assigning a new registry to it replaces its pools.
#pragma once

#include <stele/detail/entt_entities.hpp>

namespace stele::detail {

/// A type's present name, and then those that it was given by `was`.
using EnttNames = std::vector<std::string>;

/// A restore calls `read`, and then the other steps in the order of this list.
template <class Registry> class EnttPool {
  public:
    EnttPool(std::string name, entt::id_type pool) : names{std::move(name)}, id(pool) {}
    EnttPool(const EnttPool&) = delete;
    EnttPool& operator=(const EnttPool&) = delete;
    virtual ~EnttPool() = default;

    [[nodiscard]] virtual bool is_owned(const Registry& registry) const = 0;
    [[nodiscard]] virtual bool has_listeners(Registry& registry) const = 0;
    virtual void write(Registry& registry, ColumnWriter& out, EnttLayout& layout) const = 0;

    virtual void read(ColumnReader& in, const EnttLayout& layout, bool layout_differs) = 0;
    // These two raise signals, and return whether they removed or added anything.
    virtual bool remove_leavers(Registry& registry, bool keeps_components) = 0;
    virtual bool add_and_assign(Registry& registry) = 0;
    /// Returns whether it may have moved anything.
    virtual bool arrange(Registry& registry) = 0;
    /// Lets go of what was read.
    virtual void finish() = 0;

    EnttNames names;
    entt::id_type id;
};

template <class Registry, class T> class EnttPoolOf final : public EnttPool<Registry> {
    using Id = typename Registry::entity_type;
    using Set = typename Registry::common_type;
    using Sets = EnttSets<Set>;
    static constexpr std::size_t page_size = entt::component_traits<T, Id>::page_size;
    static constexpr bool is_stable = entt::component_traits<T, Id>::in_place_delete;

  public:
    using EnttPool<Registry>::EnttPool;

    [[nodiscard]] bool is_owned(const Registry& registry) const override {
        return registry.template owned<T>();
    }
    [[nodiscard]] bool has_listeners(Registry& registry) const override {
        return has_entt_listeners(storage(registry));
    }

    void write(Registry& registry, ColumnWriter& out, EnttLayout& layout) const override {
        const auto& pool = storage(registry);
        std::span<const Id> owners = Sets::ids_in(pool);
        EnttNumbers holes;
        std::vector<Id> without_holes;
        if (!pool.contiguous()) {
            holes = layout.holes[name()] = Sets::holes_of(pool);
            std::ranges::sort(holes);
            without_holes.reserve(owners.size() - holes.size());
            for (const Id owner : owners) {
                if (owner != entt::tombstone) without_holes.push_back(owner);
            }
            owners = without_holes;
        }
        if constexpr (page_size == 0) {
            out.tag(name(), owners);
        } else {
            holes.push_back(static_cast<std::uint32_t>(pool.size()));
            std::vector<std::span<const T>> pieces;
            std::size_t at = 0;
            for (const std::size_t hole : holes) {
                for (; at < hole; at += pieces.back().size()) {
                    pieces.emplace_back(std::addressof(pool.raw()[at / page_size][at % page_size]),
                                        std::min(hole - at, page_size - at % page_size));
                }
                ++at;
            }
            out.component_in_pieces(name(), owners, pieces);
        }
    }

    void read(ColumnReader& in, const EnttLayout& layout, bool layout_differs) override {
        ColumnChanges changes = in.changes(name());
        changes.owners = changes.owners || (is_stable && layout_differs);
        if (!changes.owners && changes.rows.empty()) return;
        Wanted& wanted = wanted_.emplace(std::move(changes), in.owners<Id>(name()));
        if constexpr (page_size != 0) {
            wanted.values = in.changed_values<T>(name());
            wanted.replace = in.replacer<T>(Role::component, name());
        }
        for (const std::string& known_as : this->names) {
            const auto holes = layout.holes.find(known_as);
            if (!is_stable || holes == layout.holes.end()) continue;
            wanted.holes = Sets::fitting(holes->second, wanted.owners.size());
        }
    }

    bool remove_leavers(Registry& registry, bool keeps_components) override {
        if (!wanted_ || !wanted_->changes.owners) return false;
        Set& pool = storage(registry);
        const std::span<const Id> owners = wanted_->owners;
        const std::vector<Id> leavers =
            Sets::leavers(pool, Sets::ids_in(pool), keeps_components ? owners : owners.first(0));
        for (const Id leaver : leavers) pool.remove(leaver);
        return !leavers.empty();
    }

    bool add_and_assign(Registry& registry) override {
        if (!wanted_) return false;
        auto& pool = storage(registry);
        // Listeners may keep the address of a new object, so it is made where it will stay.
        if constexpr (is_stable) {
            if (wanted_->changes.owners) make_holes(pool);
        }
        bool added = false;
        [[maybe_unused]] T* value = wanted_->values.get();
        for (const auto [first, end] : wanted_->changes.rows) {
            for (std::size_t row = first; row < end; ++row) {
                const Id owner = wanted_->owners[row];
                const bool in_place = row < pool.size() && Sets::ids_in(pool)[row] == owner;
                const bool has = in_place || pool.contains(owner);
                const bool adds = !has && registry.valid(owner);
                added = added || adds;
                if constexpr (page_size == 0) {
                    if (adds) pool.emplace(owner);
                } else {
                    if (has)
                        wanted_->replace(object_at(pool, in_place ? row : pool.index(owner)),
                                         *value);
                    if (adds) pool.emplace(owner, std::move(*value));
                    ++value;
                }
            }
        }
        return added;
    }

    bool arrange(Registry& registry) override {
        if (is_stable || !wanted_ || !wanted_->changes.owners) return false;
        Set& pool = storage(registry);
        std::size_t next = 0;
        for (const Id owner : wanted_->owners) Sets::put_next(pool, next, owner);
        return true;
    }

    void finish() override { wanted_.reset(); }

  private:
    struct Wanted {
        Wanted(ColumnChanges changed, std::vector<Id> all)
            : changes(std::move(changed)), owners(std::move(all)) {}

        ColumnChanges changes;
        std::vector<Id> owners;
        /// Of the changed rows.
        std::unique_ptr<T[]> values;
        Replacer<T> replace;
        EnttNumbers holes;
    };

    [[nodiscard]] const std::string& name() const { return this->names[0]; }
    auto& storage(Registry& registry) const { return registry.template storage<T>(this->id); }
    template <class Storage> static T& object_at(Storage& pool, std::size_t position) {
        return pool.raw()[position / page_size][position % page_size];
    }

    /// Gives a pointer-stable pool its holes, and one for each owner that has yet to be added. An
    /// object keeps its address unless it had another position in the snapshot.
    template <class Storage> void make_holes(Storage& pool) const {
        const std::span<const Id> owners = wanted_->owners;
        // A listener has added one, so there will be another round.
        if (!Sets::leavers(pool, Sets::ids_in(pool), owners).empty()) return;
        Set laid = Sets::laid_out(pool, owners, wanted_->holes);
        if constexpr (page_size != 0) {
            pool.reserve(laid.size());
            std::vector<std::pair<std::size_t, std::unique_ptr<T>>> moving;
            for (const Id owner : owners) {
                if (!pool.contains(owner) || pool.index(owner) == laid.index(owner)) continue;
                T& object = object_at(pool, pool.index(owner));
                moving.emplace_back(laid.index(owner), std::make_unique<T>(std::move(object)));
                std::destroy_at(std::addressof(object));
            }
            for (const auto& [position, object] : moving) {
                std::construct_at(std::addressof(object_at(pool, position)), std::move(*object));
            }
        }
        static_cast<Set&>(pool).swap(laid);
    }

    std::optional<Wanted> wanted_;
};

/// A variable of the context. A restore calls `read`, and then the others in the order of this
/// list.
template <class Registry> class EnttVariable {
  public:
    EnttVariable(std::string name, entt::id_type key) : names{std::move(name)}, id(key) {}
    EnttVariable(const EnttVariable&) = delete;
    EnttVariable& operator=(const EnttVariable&) = delete;
    virtual ~EnttVariable() = default;

    virtual void write(const Registry& registry, ColumnWriter& out, EnttFacts& facts) const = 0;

    virtual void read(const Registry& registry, ColumnReader& in, const EnttFacts& facts) = 0;
    virtual void assign(Registry& registry) = 0;
    virtual void erase_if_absent(Registry& registry) = 0;
    /// Lets go of what was read.
    virtual void finish() = 0;

    EnttNames names;
    entt::id_type id;
};

template <class Registry, class T> class EnttVariableOf final : public EnttVariable<Registry> {
  public:
    using EnttVariable<Registry>::EnttVariable;

    void write(const Registry& registry, ColumnWriter& out, EnttFacts& facts) const override {
        if (const T* value = registry.ctx().template find<T>(this->id)) {
            out.resource(this->names[0], *value);
        } else {
            facts.absent.insert(this->names[0]);
        }
    }

    void read(const Registry& registry, ColumnReader& in, const EnttFacts& facts) override {
        const std::string& name = this->names[0];
        const auto is_listed = [&](const std::string& old) { return facts.absent.contains(old); };
        // A merge can list one that the other side has given a value, which must not be lost.
        absent_ = std::ranges::any_of(this->names, is_listed) && in.was_zero(name);
        if (absent_) return;
        if (registry.ctx().template contains<T>(this->id) && !in.resource_differs(name)) return;
        wanted_ = std::make_unique<T>();
        in.resource(name, *wanted_);
        replace_ = in.keeps_transient() ? in.replacer<T>(Role::resource, name) : Replacer<T>();
    }

    void assign(Registry& registry) override {
        if (wanted_ == nullptr) return;
        if (T* value = registry.ctx().template find<T>(this->id)) return replace_(*value, *wanted_);
        registry.ctx().insert_or_assign(this->id, std::move(*wanted_));
    }

    void erase_if_absent(Registry& registry) override {
        if (absent_) registry.ctx().template erase<T>(this->id);
    }

    void finish() override { wanted_.reset(); }

  private:
    std::unique_ptr<T> wanted_;
    Replacer<T> replace_;
    bool absent_ = false;
};

} // namespace stele::detail
