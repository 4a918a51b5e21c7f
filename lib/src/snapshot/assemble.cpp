#include "snapshot/draft.hpp"
#include "snapshot/footprint.hpp"
#include "snapshot/free_slots.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace stele::detail {
namespace {

/// False when there is too little.
bool take(std::uint64_t& room, std::uint64_t bytes) {
    if (bytes > room) return false;
    room -= bytes;
    return true;
}

/// The tables of one aspect. Each entity walks down a tree of type lists, one sorted type at a
/// time.
class TableSorter {
  public:
    Result<void> add(const Pile& pile) {
        const std::uint64_t weight = weight_in_shape(*pile.declared);
        std::unordered_map<std::uint32_t, std::uint32_t> children;
        for (const Item& item : pile.items) {
            std::uint32_t& at = seats_[item.owner.index()].table;
            if (at != 0 && tables_[at].last == &pile) {
                if (pile.declared->role == Role::relation) continue;
                return invalid(pile.declared->name, " of ", item.owner, " is given twice");
            }
            if (at == 0) members_.push_back(item.owner);
            const auto [child, fresh] =
                children.try_emplace(at, static_cast<std::uint32_t>(tables_.size()));
            if (fresh) tables_.push_back({at, &pile, tables_[at].weight + weight});
            at = child->second;
        }
        return {};
    }

    /// The entities of `first` go first, and the rest by index.
    void seat(const Roster& roster, bool main, std::span<const Entity> first) {
        // Until the rows are known, a seat's row is its rank in `first`.
        std::uint32_t rank = 0;
        for (const Entity entity : first) {
            if (roster.alive(entity) && (main || seats_.get(entity.index()).table != 0)) {
                seats_[entity.index()].row = ++rank;
            }
        }
        for (const Entity entity : main ? roster.entities : members_) {
            tables_[seats_.get(entity.index()).table].rows.push_back(entity);
        }
        const auto key = [&](Entity entity) {
            const std::uint32_t given = seats_.get(entity.index()).row;
            return given != 0 ? given : std::uint64_t{1} << 32 | entity.index();
        };
        for (Group& table : tables_) {
            if (table.rows.empty()) continue;
            std::ranges::sort(table.rows, {}, key);
            for (std::uint32_t row = 0; row < table.rows.size(); ++row) {
                seats_[table.rows[row].index()].row = row;
            }
            table.columns.push_back(
                write_column(table.rows.size(), TypeKind::entity, {},
                             [&](RowWriter& out, std::size_t row, std::size_t at) {
                                 store_as(out.at(at), table.rows[row]);
                             }));
        }
    }

    /// Of the tables' shapes, once all are seated.
    [[nodiscard]] std::uint64_t weight() const {
        std::uint64_t sum = 0;
        for (const Group& table : tables_) sum += table.rows.empty() ? 0 : table.weight;
        return sum;
    }

    void write(const Pile& pile) {
        const Type& type = pile.declared->type;
        std::map<std::uint32_t, std::vector<const Item*>> by_table;
        for (const Item& item : pile.items) {
            const Seat seat = seats_.get(item.owner.index());
            std::vector<const Item*>& rows = by_table[seat.table];
            rows.resize(tables_[seat.table].rows.size());
            rows[seat.row] = &item;
        }
        for (const auto& entry : by_table) {
            tables_[entry.first].columns.push_back(
                write_column(entry.second.size(), type, {},
                             [&](RowWriter& out, std::size_t row, std::size_t at) {
                                 out.copy(at, type, pile.cell(*entry.second[row]));
                             }));
        }
    }

    void finish(std::vector<SectionRef>& sections) {
        for (Group& table : tables_) {
            if (table.rows.empty()) continue;
            std::vector<DeclarationRef> types;
            for (const Group* at = &table; at->last != nullptr; at = &tables_[at->parent]) {
                types.push_back(at->last->declared);
            }
            std::ranges::reverse(types);
            sections.push_back(make_section(make_shape(SectionKind::table, std::move(types)),
                                            std::move(table.columns)));
        }
    }

  private:
    struct Group {
        /// The group with all of its types but the last. The first group has none.
        std::uint32_t parent = 0;
        const Pile* last = nullptr;
        /// Of its shape.
        std::uint64_t weight = 0;
        std::vector<Entity> rows{};
        std::vector<Column> columns{};
    };
    struct Seat {
        std::uint32_t table = 0;
        std::uint32_t row = 0;
    };
    std::vector<Group> tables_{1};
    SlotMap<Seat> seats_;
    /// Those that have a type here.
    std::vector<Entity> members_;
};

/// Puts the listed ones among one target's pairs, which ascend by source, first.
Result<void> apply_order(const Pile& pile, Entity target, const SourceOrder& order,
                         const Roster& roster, std::span<const Item*> pairs) {
    std::vector<const Item*> ordered;
    std::vector<bool> listed(pairs.size());
    for (const Entity source : order.sources) {
        const auto found = std::ranges::lower_bound(pairs, source, {}, &Item::owner);
        if (found != pairs.end() && (*found)->owner == source) {
            listed[static_cast<std::size_t>(found - pairs.begin())] = true;
            ordered.push_back(*found);
        } else if (order.strangers == SnapshotBuilder::Strangers::refuse && roster.alive(source)) {
            return invalid("the ", pile.declared->name, " sources of ", target, " list ", source,
                           ", which has no such pair; take it out of that list");
        }
    }
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        if (!listed[i]) ordered.push_back(pairs[i]);
    }
    std::ranges::copy(ordered, pairs.begin());
    return {};
}

Result<SectionRef> build_pairs(const Pile& pile, const Roster& roster) {
    std::vector<const Item*> pairs(pile.items.size());
    std::iota(pairs.begin(), pairs.end(), pile.items.data());
    std::ranges::sort(pairs, {},
                      [](const Item* item) { return std::pair(item->target, item->owner); });
    for (const auto& [target, order] : pile.orders) {
        const auto run = std::ranges::equal_range(pairs, target, {}, &Item::target);
        STELE_TRY(apply_order(pile, target, order, roster, {run.begin(), run.end()}));
    }
    const auto number = [&](const Item* item) {
        return static_cast<std::size_t>(item - pile.items.data());
    };
    std::vector<std::uint32_t> previous(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const bool follows = i != 0 && pairs[i - 1]->target == pairs[i]->target;
        previous[number(pairs[i])] = !roster.alive(pairs[i]->target) ? PairHead::detached
                                     : follows                       ? pairs[i - 1]->owner.index()
                                                                     : 0;
    }

    std::ranges::sort(pairs, {}, [](const Item* item) { return std::pair(item->owner, item); });
    ShapeRef shape = make_shape(SectionKind::pairs, {pile.declared});
    Column column = write_pairs(
        shape->columns[0].row, pile, pairs.size(),
        [&](std::size_t i) {
            return PairHead{pairs[i]->owner, pairs[i]->target, previous[number(pairs[i])]};
        },
        [&](std::size_t i) -> const Item& { return *pairs[i]; });
    return make_section(std::move(shape), {std::move(column)});
}

SectionRef build_free_slots(std::map<std::uint32_t, Entity> given, std::span<const Entity> implied,
                            const Roster& roster) {
    for (const Entity next : implied) given.try_emplace(next.index(), next);
    std::vector<Entity> slots;
    for (const auto& [index, next] : given) {
        if (next.generation() != 0 && !roster.slots.get(index).used) slots.push_back(next);
    }
    return make_section(
        make_shape(SectionKind::free_slots, {}),
        {write_keyed_column(
            slots.size(), TypeKind::entity, [&](std::size_t i) { return slots[i].index(); },
            [&](RowWriter& out, std::size_t i, std::size_t at) {
                store_as(out.at(at), slots[i]);
            })});
}

Result<void> build_tables(const Draft& draft, std::string_view aspect,
                          std::span<const Pile* const> piles, std::span<const Entity> order,
                          std::uint64_t& room, std::vector<SectionRef>& sections) {
    TableSorter sorter;
    std::vector<const Pile*> columns;
    for (const Pile* pile : piles) {
        const Declaration& type = *pile->declared;
        STELE_TRY(sorter.add(*pile));
        if (type.role == Role::component && !type.type.is_tag()) columns.push_back(pile);
    }
    sorter.seat(draft.roster, aspect.empty(), order);
    if (!take(room, sorter.weight())) return too_many_bytes(*draft.limits);
    for (const Pile* pile : columns) sorter.write(*pile);
    sorter.finish(sections);
    return {};
}

} // namespace

SectionRef build_resource(const Pile& pile, std::uint64_t& room) {
    const Type& type = pile.declared->type;
    Packed zero;
    if (pile.items.empty() && pack_value(type, {}, zero, &room)) return nullptr;
    const Cell value = pile.items.empty() ? zero.cell(type) : pile.cell(pile.items.back());
    return make_section(
        make_shape(SectionKind::resource, {pile.declared}),
        {write_column(1, type, {}, [&](RowWriter& out, std::size_t, std::size_t at) {
            out.copy(at, type, value);
        })});
}

SectionRef build_unread(const Pile& pile) {
    const Type& type = pile.declared->type;
    return make_section(make_shape(SectionKind::unread, {pile.declared}),
                        {write_column(pile.items.size(), type, {},
                                      [&](RowWriter& out, std::size_t i, std::size_t at) {
                                          out.copy(at, type, pile.cell(pile.items[i]));
                                      })});
}

Column write_pairs(const Type& row, const Pile& pile, std::size_t count,
                   FunctionRef<PairHead(std::size_t)> head,
                   FunctionRef<const Item&(std::size_t)> item) {
    const Type& payload = pile.declared->type;
    return write_keyed_column(
        count, row, [&](std::size_t i) { return head(i).source.index(); },
        [&](RowWriter& out, std::size_t i, std::size_t at) {
            store_as(out.at(at), head(i));
            if (!payload.is_tag()) out.copy(at + sizeof(PairHead), payload, pile.cell(item(i)));
        });
}

Result<Snapshot> assemble(const Draft& draft) {
    std::map<std::string_view, std::vector<const Pile*>> by_aspect;
    for (const Pile& pile : draft.piles) {
        if (pile.declared->role > Role::relation) continue;
        by_aspect[pile.declared->options.aspect].push_back(&pile);
    }
    std::vector<SectionRef> sections;
    std::uint64_t room = draft.room;
    for (const auto& [aspect, order] : draft.aspects) {
        STELE_TRY(build_tables(draft, aspect, by_aspect[aspect], order, room, sections));
    }
    for (const Pile& pile : draft.piles) {
        if (pile.declared->role == Role::resource &&
            sections.emplace_back(build_resource(pile, room)) == nullptr) {
            return too_many_bytes(*draft.limits);
        }
        if (pile.declared->role == Role::reader && !pile.items.empty()) {
            if (!take(room, weight_in_shape(*pile.declared))) return too_many_bytes(*draft.limits);
            sections.push_back(build_unread(pile));
        }
        if (pile.declared->role != Role::relation) continue;
        Result<SectionRef> pairs = build_pairs(pile, draft.roster);
        STELE_TRY(pairs);
        sections.push_back(std::move(*pairs));
    }
    const Snapshot living = make_snapshot(draft.schema, sections);
    if (draft.limits) STELE_TRY(check_limits(living, *draft.limits));
    const std::vector<Entity> implied =
        draft.implies_free_slots ? implied_free_slots(living) : std::vector<Entity>();
    sections.push_back(build_free_slots(draft.free_slots, implied, draft.roster));
    Snapshot snapshot = make_snapshot(draft.schema, std::move(sections));
    if (draft.limits) STELE_TRY(check_limits(snapshot, *draft.limits));
    STELE_TRY(verify(snapshot));
    return snapshot;
}

} // namespace stele::detail
