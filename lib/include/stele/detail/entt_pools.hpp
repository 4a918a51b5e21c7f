// One pool of an EnTT registry, as a bridge saves and restores it. It keeps no pointer into the
// registry, since assigning a new registry to that replaces its pools.
#pragma once

#include <stele/detail/entt_entities.hpp>

namespace stele::detail {

/// What a round of a restore has done so far.
struct EnttRound {
    /// As in `RestoreOptions`. Otherwise it removes everything, and adds it again.
    bool keeps_transient = false;
    /// Whether anything has come or gone.
    bool has_changed = false;
    /// Whether something is left that only another round can do.
    bool is_incomplete = false;
};

/// A restore calls `read`, and then the other steps in the order of this list. It takes each step
/// for all pools before the next. A transient pool has nothing to do in most of them.
template <class Registry> class EnttPool {
  public:
    using Set = typename Registry::common_type;

    EnttPool(std::string saved_as, entt::id_type key) : name(std::move(saved_as)), id(key) {}
    EnttPool(const EnttPool&) = delete;
    EnttPool& operator=(const EnttPool&) = delete;
    virtual ~EnttPool() = default;

    /// Creates it if the registry lacks it.
    virtual Set& set_in(Registry& registry) const = 0;
    [[nodiscard]] virtual bool is_owned(const Registry& registry) const = 0;
    /// Whether restoring what was read may run a listener or a destructor.
    [[nodiscard]] virtual bool runs_game_code(Registry& registry) const = 0;
    virtual void write(Registry&, ColumnWriter&, EnttLayout&) const {}

    virtual void read(ColumnReader&, const EnttLayout&, bool /*layout_differs*/) {}
    virtual void remove_unwanted(Registry& registry, EnttRound& round) = 0;
    virtual void note_missing(Registry&) {}
    virtual void add_and_assign(Registry&, EnttRound&) {}
    /// Returns whether it may have moved anything.
    virtual bool put_in_order(Registry&) { return false; }
    /// Lets go of what was read.
    virtual void finish() {}

    /// Empty if it is transient.
    std::string name;
    entt::id_type id;
};

/// By itself it is a transient pool.
template <class Registry, class T> class EnttPoolOf : public EnttPool<Registry> {
  public:
    using Set = typename Registry::common_type;
    using EnttPool<Registry>::EnttPool;

    Set& set_in(Registry& registry) const final { return storage(registry); }
    [[nodiscard]] bool is_owned(const Registry& registry) const final {
        return registry.template owned<T>();
    }
    [[nodiscard]] bool runs_game_code(Registry& registry) const override {
        return has_destructor || has_entt_listeners(storage(registry));
    }
    /// Destroying its entities has emptied it, but has left its holes.
    void remove_unwanted(Registry& registry, EnttRound& round) override {
        if (!round.keeps_transient) storage(registry).clear();
    }

  protected:
    static constexpr bool has_destructor =
        !std::is_void_v<T> && !std::is_trivially_destructible_v<T>;

    auto& storage(Registry& registry) const { return registry.template storage<T>(this->id); }
};

template <class Registry, class T> class SavedEnttPool final : public EnttPoolOf<Registry, T> {
    using Base = EnttPoolOf<Registry, T>;
    using Id = typename Registry::entity_type;
    using Set = typename Registry::common_type;
    using Sets = EnttSets<Set>;
    using Base::storage;
    /// It is 0 if the pool holds no objects.
    static constexpr std::size_t page_size = entt::component_traits<T, Id>::page_size;
    static constexpr bool is_stable = entt::component_traits<T, Id>::in_place_delete;

  public:
    using Base::Base;
    using Base::name;

    [[nodiscard]] bool runs_game_code(Registry& registry) const override {
        return (wanted_ && Base::has_destructor) || has_entt_listeners(storage(registry));
    }

    void write(Registry& registry, ColumnWriter& out, EnttLayout& layout) const override {
        const auto& pool = storage(registry);
        std::span<const Id> owners = Sets::ids_in(pool);
        EnttNumbers holes;
        std::vector<Id> without_holes;
        if (!pool.contiguous()) {
            holes = layout.holes[name] = Sets::holes_of(pool);
            std::ranges::sort(holes);
            without_holes.reserve(owners.size() - holes.size());
            for (const Id owner : owners) {
                if (owner != entt::tombstone) without_holes.push_back(owner);
            }
            owners = without_holes;
        }
        if constexpr (page_size == 0) {
            out.tag(name, owners);
        } else {
            holes.push_back(static_cast<std::uint32_t>(pool.size()));
            std::vector<std::span<const T>> pieces;
            std::size_t at = 0;
            for (const std::size_t hole : holes) {
                for (; at < hole; at += pieces.back().size()) {
                    pieces.emplace_back(std::addressof(object_at(pool, at)),
                                        std::min(hole - at, page_size - at % page_size));
                }
                ++at;
            }
            out.component_in_pieces(name, owners, pieces);
        }
    }

    void read(ColumnReader& in, const EnttLayout& layout, bool layout_differs) override {
        ColumnChanges changes = in.changes(name);
        changes.owners = changes.owners || (is_stable && layout_differs);
        if (!changes.owners && changes.rows.empty()) return;
        Wanted& wanted = wanted_.emplace(std::move(changes), in.owners<Id>(name));
        if constexpr (page_size != 0) {
            wanted.values = in.changed_values<T>(name);
            wanted.replace = in.replacer<T>(Role::component, name);
        }
        if (!is_stable || !wanted.changes.owners) return;
        if (const auto holes = layout.holes.find(name); holes != layout.holes.end()) {
            wanted.holes = Sets::possible_holes(holes->second, wanted.owners.size());
        }
        wanted.packed = Sets::around_holes(wanted.owners, wanted.holes);
    }

    void remove_unwanted(Registry& registry, EnttRound& round) override {
        if (!changes_owners()) return;
        Set& pool = storage(registry);
        remove(pool, round.keeps_transient ? unwanted(pool) : Sets::unwanted(pool, pool.size(), {}),
               round);
    }

    void note_missing(Registry& registry) override {
        if (!wanted_) return;
        const Set& pool = storage(registry);
        each_changed_row([&](std::size_t row, Id owner) {
            if (!position_of(pool, row, owner)) wanted_->missing.push_back(owner);
        });
    }

    void add_and_assign(Registry& registry, EnttRound& round) override {
        if (!wanted_) return;
        auto& pool = storage(registry);
        // What the listeners of other pools have put here has neither the saved value nor the saved
        // address, so this pool's listeners must hear of the real one.
        remove(pool, wanted_->missing, round);
        if (is_stable && changes_owners()) {
            remove(pool, unwanted(pool), round);
            if (unwanted(pool).empty()) Sets::make_holes(pool, wanted_->packed, wanted_->holes);
        }
        [[maybe_unused]] T* value = wanted_->values.get();
        std::size_t place = 0;
        // `insert` would be quicker, but it loses signals if a listener reorders the pool.
        each_changed_row([&](std::size_t row, Id owner) {
            if (is_stable && changes_owners()) free_place(pool, place, owner);
            const std::optional<std::size_t> position = position_of(pool, row, owner);
            const bool is_new = !position && registry.valid(owner);
            round.has_changed = round.has_changed || is_new;
            if constexpr (page_size == 0) {
                if (is_new) pool.emplace(owner);
            } else {
                if (position) wanted_->replace(object_at(pool, *position), *value);
                if (is_new) pool.emplace(owner, std::move(*value));
                ++value;
            }
        });
        // One that had to leave its position may be in a row that was not read.
        round.is_incomplete =
            round.is_incomplete || (is_stable && changes_owners() && !has_all(pool));
    }

    bool put_in_order(Registry& registry) override {
        if (is_stable || !changes_owners()) return false;
        Set& pool = storage(registry);
        std::size_t next = 0;
        for (const Id owner : wanted_->owners) Sets::move_to_next(pool, next, owner);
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
        /// The owners of changed rows that the pool lacked before anything was added.
        std::vector<Id> missing;
        // Of a pointer-stable pool.
        EnttNumbers holes;
        std::vector<Id> packed;
    };

    template <class Storage> static auto& object_at(Storage& pool, std::size_t position) {
        return pool.raw()[position / page_size][position % page_size];
    }
    /// An owner is usually at its row, which saves looking it up.
    static std::optional<std::size_t> position_of(const Set& pool, std::size_t row, Id owner) {
        if (row < pool.size() && pool[row] == owner) return row;
        return pool.contains(owner) ? std::optional(pool.index(owner)) : std::nullopt;
    }
    static void remove(Set& pool, const std::vector<Id>& owners, EnttRound& round) {
        for (const Id owner : owners) round.has_changed = pool.remove(owner) || round.has_changed;
    }

    [[nodiscard]] bool changes_owners() const { return wanted_ && wanted_->changes.owners; }
    [[nodiscard]] bool has_all(const Set& pool) const {
        return std::ranges::all_of(wanted_->owners, [&](Id owner) { return pool.contains(owner); });
    }
    template <class Visit> void each_changed_row(const Visit& visit) const {
        for (const auto [first, end] : wanted_->changes.rows) {
            for (std::size_t row = first; row < end; ++row) visit(row, wanted_->owners[row]);
        }
    }

    /// A pointer-stable object is never moved, since the game may hold its address. So one that
    /// is not at its saved position is unwanted too.
    [[nodiscard]] std::vector<Id> unwanted(const Set& pool) const {
        if (!is_stable) return Sets::unwanted(pool, pool.size(), wanted_->owners);
        const std::vector<Id>& packed = wanted_->packed;
        std::vector<Id> found;
        for (std::size_t at = pool.size(); at-- != 0;) {
            const bool in_place = at < packed.size() && packed[at] == pool[at];
            if (!in_place && pool[at] != entt::tombstone) found.push_back(pool[at]);
        }
        return found;
    }

    /// Moves `place` on to the position of `owner`, and removes what a listener has put there.
    void free_place(Set& pool, std::size_t& place, Id owner) const {
        while (wanted_->packed[place] != owner) ++place;
        if (place < pool.size() && pool[place] != owner) pool.remove(pool[place]);
    }

    std::optional<Wanted> wanted_;
};

} // namespace stele::detail
