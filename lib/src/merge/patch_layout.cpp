// What a diff does not list follows from the rules in diff/: a table that ascended still does,
// those that stay in a list keep their order, and new ones come last.

#include "diff/compare.hpp"
#include "merge/patch.hpp"
#include "types/text.hpp"

#include <algorithm>
#include <iterator>

namespace stele::detail {
namespace {

/// Both sides of a change, with this type.
Result<std::array<Value, 2>> sides_of(const Change& change, const Type& before, const Type& after) {
    const std::string name = cat("the layout of ", to_string(change.subject), ": ");
    Result<Value> first =
        typed(before, change.before.value_or(Value()), name + "old", change.entity);
    STELE_TRY(first);
    Result<Value> second =
        typed(after, change.after.value_or(Value()), name + "new", change.entity);
    STELE_TRY(second);
    return std::array{*normal(before, *first), *normal(after, *second)};
}

/// The list that `seats` make of `old_list`, or that itself if they do not start from it.
Entities reseated(const Entities& old_list, const std::array<Value, 2>& seats,
                  const Entities& members) {
    std::unordered_map<Entity, std::uint64_t> previous;
    for (std::size_t i = 0; i < old_list.size(); ++i) {
        previous[old_list[i]] = i == 0 ? 0 : old_list[i - 1].index();
    }
    for (const Value& seat : seats[0].items()) {
        const auto found = previous.extract(seat[0].as_entity());
        if (found.empty() || found.mapped() != seat[1].as_uint()) return old_list;
    }
    for (const Value& seat : seats[1].items()) previous[seat[0].as_entity()] = seat[1].as_uint();
    std::unordered_map<std::uint64_t, Entity> next;
    for (const Entity member : members) {
        if (const auto found = previous.find(member); found != previous.end()) {
            next[found->second] = member;
        }
    }
    Entities list;
    for (auto at = next.extract(0); !at.empty(); at = next.extract(list.back().index())) {
        list.push_back(at.mapped());
    }
    return list.size() == members.size() ? list : old_list;
}

class Layout {
  public:
    explicit Layout(const Snapshot& world) : world_(world), rows_(rows_by_table(world)) {}

    Result<void> add_rows(const Change& change) {
        const Type names = Type::list(TypeKind::string);
        const Type type = Type::structure({{"components", names},
                                           {"relations", names},
                                           {"aspect", TypeKind::string},
                                           {"rows", Type::map(TypeKind::u64, TypeKind::entity)}});
        const auto sides = sides_of(change, type, type);
        STELE_TRY(sides);
        const auto& [before, after] = *sides;
        const std::string name = table_name(
            after["aspect"].as_string(), after["components"].items(), after["relations"].items());
        Entities rows = rows_[name];
        for (const Value& row : before["rows"].items()) {
            if (row[0].as_uint() >= rows.size() ||
                std::exchange(rows[row[0].as_uint()], {}) != row[1].as_entity()) {
                return {};
            }
        }
        for (const Value& row : after["rows"].items()) {
            (row[0].as_uint() < rows.size() ? rows[row[0].as_uint()] : rows.emplace_back()) =
                row[1].as_entity();
        }
        new_rows_[name] = std::move(rows);
        return {};
    }

    Result<void> add_sources(const Change& change) {
        if (change.op == Change::Op::order) {
            STELE_TRY(starts_from(change, old_sources(change.type, change.entity)));
            Result<Entities> list = listed_in(change, change.after);
            STELE_TRY(list);
            lists_[{change.type, change.entity}] = std::move(*list);
            return {};
        }
        const Type type = Type::map(TypeKind::entity, TypeKind::u32);
        auto sides = sides_of(change, type, type);
        STELE_TRY(sides);
        seats_[{change.type, change.entity}] = std::move(*sides);
        return {};
    }

    [[nodiscard]] Entities rows(const Table& table) const {
        const std::string name = table_name(table);
        if (const auto given = new_rows_.find(name); given != new_rows_.end()) return given->second;
        const auto old = rows_.find(name);
        return old == rows_.end() || std::ranges::is_sorted(old->second) ? Entities() : old->second;
    }

    [[nodiscard]] Entities sources(const std::string& relation, Entity target,
                                   const Entities& members) const {
        const std::pair key(relation, target);
        if (const auto given = lists_.find(key); given != lists_.end()) return given->second;
        const auto seats = seats_.find(key);
        const Entities old_list = old_sources(relation, target);
        return seats == seats_.end() ? old_list : reseated(old_list, seats->second, members);
    }

  private:
    [[nodiscard]] Entities old_sources(const std::string& relation, Entity target) const {
        return world_.schema().find(Role::relation, relation) == nullptr
                   ? Entities()
                   : world_.sources(relation, target);
    }

    Snapshot world_;
    ByName<Entities> rows_;
    ByName<Entities> new_rows_;
    std::map<std::pair<std::string, Entity>, Entities> lists_;
    std::map<std::pair<std::string, Entity>, std::array<Value, 2>> seats_;
};

Result<void> patch_free_slot(Revision& revision, const Generations& old_slots,
                             const Change& change) {
    const auto sides = sides_of(change, TypeKind::entity, TypeKind::entity);
    STELE_TRY(sides);
    const Entity before = (*sides)[0].as_entity();
    const Entity after = (*sides)[1].as_entity();
    if (!after) return {};
    if (!before || before.generation() == generation_of(old_slots, before.index())) {
        revision.free_slots[after.index()] = after.generation();
    } else {
        raise_slot(revision.free_slots, after.index(), after.generation());
    }
    return {};
}

/// They are data, so they have to match. `change` is null if only the reader's type changes.
Result<void> patch_unread(Revision& revision, const std::string& reader, const Change* change) {
    const Declaration* from = revision.base.schema().find(Role::reader, reader);
    const Declaration* to = revision.schema.find(Role::reader, reader);
    std::vector<Value> events =
        from == nullptr ? std::vector<Value>() : revision.base.unread(reader);
    if (change != nullptr) {
        const auto tail_of = [](const Declaration* type) {
            return Type::structure({{"from", TypeKind::u64},
                                    {"events", Type::list(type == nullptr ? Type() : type->type)}});
        };
        const auto sides = sides_of(*change, tail_of(from), tail_of(to));
        if (!sides && (from == nullptr || to == nullptr)) {
            return mismatch("the world has no reader ", quote(reader));
        }
        STELE_TRY(sides);
        const std::uint64_t kept = (*sides)[0]["from"].as_uint();
        if (kept > events.size() ||
            !std::ranges::equal(std::span(events).subspan(kept), (*sides)[0]["events"].items())) {
            return mismatch("the unread events of ", printable(reader),
                            " are not those that the diff expects");
        }
        events.resize(kept);
        std::ranges::copy((*sides)[1]["events"].items(), std::back_inserter(events));
    }
    if (to != nullptr) revision.unread[reader] = std::move(events);
    return {};
}

} // namespace

Result<Entities> listed_in(const Change& change, const std::optional<Value>& side) {
    const Result<Value> list =
        typed(Type::list(TypeKind::entity), side.value_or(Value::list({})),
              cat("the ", printable(change.type), " ", to_string(change.subject)), change.entity);
    STELE_TRY(list);
    Entities entities;
    for (const Value& item : list->items()) entities.push_back(item.as_entity());
    return entities;
}

Result<bool> starts_from(const Change& change, const Entities& list) {
    const Result<Entities> expected = listed_in(change, change.before);
    STELE_TRY(expected);
    if (*expected == list || change.op == Change::Op::layout) return *expected == list;
    const auto text = [](const Entities& entities) { return abbreviate(list_of(entities), 120); };
    return mismatch("the ", printable(change.type), " ", to_string(change.subject), " of ",
                    change.entity, " are ", text(list), ", but the diff expects ", text(*expected));
}

Result<void> patch_layout(Revision& revision, const ChangeList& changes, bool reverse) {
    const Generations old_slots = free_generations(revision.base);
    revision.free_slots = old_slots;
    for (const Entity entity : revision.despawned) {
        revision.free_slots[entity.index()] =
            reverse ? entity.generation() : generation_after(entity);
    }
    const auto layout = std::make_shared<Layout>(revision.base);
    for (const Change* change : changes) {
        switch (change->subject) {
        case Change::Subject::rows: STELE_TRY(layout->add_rows(*change)); break;
        case Change::Subject::sources: STELE_TRY(layout->add_sources(*change)); break;
        case Change::Subject::free_slot:
            STELE_TRY(patch_free_slot(revision, old_slots, *change));
            break;
        case Change::Subject::unread:
            STELE_TRY(patch_unread(revision, change->type, change));
            break;
        default: return invalid("a change of the order or layout does not say of what");
        }
    }
    for (const Declaration* reader : revision.schema.declarations(Role::reader)) {
        if (!revision.unread.contains(reader->name)) {
            STELE_TRY(patch_unread(revision, reader->name, nullptr));
        }
    }
    revision.order_rows = [layout](const Table& table) { return layout->rows(table); };
    revision.order_sources = [layout](const Declaration& relation, Entity target,
                                      const Entities& members) {
        return layout->sources(relation.name, target, members);
    };
    return {};
}

} // namespace stele::detail
