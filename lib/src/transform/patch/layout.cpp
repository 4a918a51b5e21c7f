// What a diff does not list follows from the rules in diff/: a table that ascended still does,
// those that stay in a list keep their order, and new ones come last.

#include "schema/value_text.hpp"
#include "transform/diff/compare.hpp"
#include "transform/patch/patch.hpp"

#include <algorithm>
#include <iterator>

namespace stele::detail {
namespace {

/// Both sides of a change, with this type.
Result<std::array<Value, 2>> sides_of(const Editor& editor, const Change& change,
                                      const Type& before, const Type& after) {
    Room room(*editor.limits());
    const std::string name = change.subject == Change::Subject::resource
                                 ? cat(layout_resource, ": ")
                                 : cat("the layout of ", to_string(change.subject), ": ");
    STELE_LET(Value first,
              typed(before, change.before.value_or(Value()), room, name + "old", change.entity));
    room = Room(room.limits());
    STELE_LET(Value second,
              typed(after, change.after.value_or(Value()), room, name + "new", change.entity));
    return std::array{std::move(first), std::move(second)};
}

/// The list that `predecessors` make of `old_list`, or that itself if they do not start from it.
Entities relinked(const Entities& old_list, const std::array<Value, 2>& predecessors,
                  const Entities& members) {
    std::unordered_map<Entity, std::uint64_t> previous;
    for (std::size_t i = 0; i < old_list.size(); ++i) {
        previous[old_list[i]] = i == 0 ? 0 : old_list[i - 1].index();
    }
    for (const Value& link : predecessors[0].items()) {
        const auto found = previous.extract(link[0].as_entity());
        if (found.empty() || found.mapped() != link[1].as_uint()) return old_list;
    }
    for (const Value& link : predecessors[1].items()) {
        previous[link[0].as_entity()] = link[1].as_uint();
    }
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
    explicit Layout(Editor& editor) : editor_(editor), world_(editor.base()), tables_(world_) {}

    Result<void> add_rows(const Change& change) {
        const Type names = Type::list(TypeKind::string);
        const Type type = Type::structure({{"components", names},
                                           {"relations", names},
                                           {"aspect", TypeKind::string},
                                           {"rows", Type::map(TypeKind::u64, TypeKind::entity)}});
        STELE_LET(const auto sides, sides_of(editor_, change, type, type));
        const auto& [before, after] = sides;
        TableName name(after["aspect"].as_string(), {});
        for (const Role role : {Role::component, Role::relation}) {
            for (const Value& listed : after[cat(to_string(role), "s")].items()) {
                name.second.emplace(role, listed.as_string());
            }
        }
        Entities rows = tables_.rows(name);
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
        if (const Section* table = tables_.find(name)) editor_.reorder(*table);
        new_rows_[name] = std::move(rows);
        return {};
    }

    Result<void> add_sources(const Change& change) {
        if (const Declaration* relation = editor_.schema().find(Role::relation, change.type)) {
            editor_.reorder(*relation, change.entity);
        }
        const std::pair key(change.type, change.entity);
        if (change.op == Change::Op::order) {
            STELE_TRY(starts_from(change, sources_in(world_, change.type, change.entity)));
            STELE_LET(lists_[key], listed_in(change, change.after));
            return {};
        }
        const Type type = Type::map(TypeKind::entity, TypeKind::u32);
        STELE_LET(predecessors_[key], sides_of(editor_, change, type, type));
        return {};
    }

    [[nodiscard]] Entities rows(const Table& table) const {
        const TableName name = table_name(table.aspect, table.types);
        if (const auto given = new_rows_.find(name); given != new_rows_.end()) return given->second;
        Entities old = tables_.rows(name);
        if (std::ranges::is_sorted(old)) old.clear();
        return old;
    }

    [[nodiscard]] Entities sources(const std::string& relation, Entity target,
                                   const Entities& members) const {
        const std::pair key(relation, target);
        if (const auto given = lists_.find(key); given != lists_.end()) return given->second;
        const auto predecessors = predecessors_.find(key);
        const Entities old_list = sources_in(world_, relation, target);
        return predecessors == predecessors_.end()
                   ? old_list
                   : relinked(old_list, predecessors->second, members);
    }

  private:
    Editor& editor_;
    const Snapshot& world_;
    TablesByName tables_;
    std::map<TableName, Entities> new_rows_;
    std::map<std::pair<std::string, Entity>, Entities> lists_;
    std::map<std::pair<std::string, Entity>, std::array<Value, 2>> predecessors_;
};

Result<void> patch_free_slot(Editor& editor, const Change& change) {
    STELE_LET(const auto sides, sides_of(editor, change, TypeKind::entity, TypeKind::entity));
    const Entity before = sides[0].as_entity();
    const Entity after = sides[1].as_entity();
    if (!after) return {};
    const bool fits =
        !before || before.generation() == index_of(editor.base()).slots.next(before.index());
    if (fits || after.generation() > editor.slots.generation(after.index())) {
        editor.slots.set_free(after);
    }
    return {};
}

/// A field of the `layout_resource` stays as it is unless it has the value that the diff starts
/// from.
Result<void> patch_layout_resource(Editor& editor, const Change& change) {
    const Declaration* from = editor.base().schema().find(Role::resource, layout_resource);
    const Declaration* to = editor.schema().find(Role::resource, layout_resource);
    if (from == nullptr || to == nullptr || from->type != to->type) return {};
    STELE_LET(const auto sides, sides_of(editor, change, from->type, to->type));
    if (change.after.value_or(Value()).kind() != Value::Kind::object) return {};
    Value patched = editor.base().resource(layout_resource);
    for (const Value::Member& member : change.after->members()) {
        const std::string& field = member.name;
        if (patched[field] == sides[0][field]) patched[field] = sides[1][field];
    }
    const Result<void> done = editor.set(*to, {}, patched);
    return done ? done : broken_world(done.error());
}

/// They are data, so they have to match. `change` is null if only the reader's type changes.
Result<void> patch_unread(Editor& editor, const std::string& reader, const Change* change) {
    const Declaration* from = editor.base().schema().find(Role::reader, reader);
    const Declaration* to = editor.schema().find(Role::reader, reader);
    std::vector<Value> events =
        from == nullptr ? std::vector<Value>() : editor.base().unread(reader);
    if (change != nullptr) {
        const auto tail_of = [](const Declaration* type) {
            const Type list = Type::list(type == nullptr ? Type() : type->type);
            return Type::structure({{"from", TypeKind::u64}, {"events", list}, {"oldest", list}});
        };
        const auto sides = sides_of(editor, *change, tail_of(from), tail_of(to));
        if (!sides && (from == nullptr || to == nullptr)) {
            return mismatch("the world has no reader ", quote(reader));
        }
        STELE_TRY(sides);
        const std::uint64_t kept = (*sides)[0]["from"].as_uint();
        const auto read = (*sides)[0]["oldest"].items();
        if (kept > events.size() || read.size() > kept ||
            !std::ranges::equal(std::span(events).first(read.size()), read) ||
            !std::ranges::equal(std::span(events).subspan(kept), (*sides)[0]["events"].items())) {
            return mismatch("the unread events of ", printable(reader),
                            " are not those that the diff expects");
        }
        events.resize(kept);
        events.erase(events.begin(), events.begin() + std::ssize(read));
        const auto oldest = (*sides)[1]["oldest"].items();
        events.insert(events.begin(), oldest.begin(), oldest.end());
        std::ranges::copy((*sides)[1]["events"].items(), std::back_inserter(events));
    }
    if (to == nullptr) return {};
    editor.remove(*to, {});
    for (const Value& event : events) {
        if (const Result<void> added = editor.set(*to, {}, event); !added) {
            return broken_world(added.error());
        }
    }
    return {};
}

} // namespace

Result<Entities> listed_in(const Change& change, const std::optional<Value>& side) {
    if (const Packing* packed = side ? Packing::of(*side) : nullptr) {
        if (std::optional<Entities> known = packed->list->entities()) return std::move(*known);
    }
    // Ids take no more than their text.
    Room room({.max_bytes = UINT64_MAX});
    STELE_LET(const Value list,
              typed(Type::list(TypeKind::entity), side.value_or(Value::list({})), room,
                    cat("the ", printable(change.type), " ", to_string(change.subject)),
                    change.entity));
    Entities entities;
    for (const Value& item : list.items()) entities.push_back(item.as_entity());
    return entities;
}

Result<bool> starts_from(const Change& change, const Entities& list) {
    STELE_LET(const Entities expected, listed_in(change, change.before));
    if (expected == list || change.op == Change::Op::layout) return expected == list;
    const auto text = [](const Entities& entities) { return abbreviate(list_of(entities), 120); };
    return mismatch("the ", printable(change.type), " ", to_string(change.subject), " of ",
                    change.entity, " are ", text(list), ", but the diff expects ", text(expected));
}

Result<void> patch_layout(Editor& editor, const ChangeList& changes) {
    const auto layout = std::make_shared<Layout>(editor);
    std::set<std::string_view> patched_readers;
    for (const Change* change : changes) {
        switch (change->subject) {
        case Change::Subject::rows: STELE_TRY(layout->add_rows(*change)); break;
        case Change::Subject::sources: STELE_TRY(layout->add_sources(*change)); break;
        case Change::Subject::free_slot: STELE_TRY(patch_free_slot(editor, *change)); break;
        case Change::Subject::resource: STELE_TRY(patch_layout_resource(editor, *change)); break;
        case Change::Subject::unread:
            if (!patched_readers.insert(change->type).second) {
                return invalid("the diff changes the unread events of ", printable(change->type),
                               " twice");
            }
            STELE_TRY(patch_unread(editor, change->type, change));
            break;
        default: return invalid("a change of the order or layout does not say of what");
        }
    }
    for (const Declaration* reader : editor.schema().declarations(Role::reader)) {
        const Declaration* from = editor.base().schema().find(Role::reader, reader->name);
        if (from != nullptr && !Editor::can_keep(*from, *reader) &&
            !patched_readers.contains(reader->name)) {
            STELE_TRY(patch_unread(editor, reader->name, nullptr));
        }
    }
    editor.order_rows = [layout](const Table& table) { return layout->rows(table); };
    editor.order_sources = [layout](const Declaration& relation, Entity target,
                                    const Entities& members) {
        return layout->sources(relation.name, target, members);
    };
    return {};
}

} // namespace stele::detail
