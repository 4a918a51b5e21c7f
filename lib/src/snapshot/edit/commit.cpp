#include "snapshot/edit/commit.hpp"

#include "snapshot/index/origins.hpp"
#include "snapshot/validate/footprint.hpp"
#include "snapshot/validate/validate.hpp"

#include <numeric>

namespace stele::detail {

Result<Snapshot> Commit::run(const std::shared_ptr<const Schema>& schema) {
    STELE_TRY(write_tables(*this));
    for (const TypeEdits& type : editor.types()) {
        const Role role = type.type->role;
        if (role == Role::relation) STELE_TRY(write_pairs(*this, type));
        if (role == Role::resource || role == Role::reader) STELE_TRY(write_values(type));
    }
    const std::optional<Limits>& limits = editor.limits();
    if (editor.dead_handles != DeadHandles::targets) {
        const Snapshot living = make_snapshot(schema, sections_);
        if (limits) STELE_TRY(check_limits(living, *limits));
        each_handle(living, [&](Entity handle) { keep_dead(handle); });
    }
    write_free_slots();
    const Snapshot result = make_snapshot(schema, std::move(sections_));
    if (limits) STELE_TRY(check_limits(result, *limits));
    STELE_TRY(check_sections(state_of(result), base));
    return with_origins(result.with_metadata(editor.base().metadata()),
                        carried_origins(editor.base()));
}

Result<void> Commit::each_owner(const TypeEdits& type, VisitOwner visit) const {
    std::vector<const Edit*> edits(type.edits.size());
    std::iota(edits.begin(), edits.end(), type.edits.data());
    if (!std::ranges::is_sorted(edits, {}, &Edit::owner)) {
        std::ranges::stable_sort(edits, {}, &Edit::owner);
    }
    std::vector<const Edit*> values;
    for (auto next = edits.begin(); next != edits.end(); values.clear()) {
        const Entity owner = (*next)->owner;
        for (; next != edits.end() && (*next)->owner == owner; ++next) {
            if ((*next)->at != Edit::removal) values.push_back(*next);
        }
        if (!owner || slots.alive(owner)) STELE_TRY(visit(owner, values));
    }
    return {};
}

Result<void> Commit::take_room(std::uint64_t bytes) {
    if (bytes > room_) return too_many_bytes(*editor.limits());
    room_ -= bytes;
    return {};
}

void Commit::add(SectionKind kind, std::span<const TypeEdits* const> types,
                 std::vector<Column> columns, const Section* old) {
    const auto is_same = [](const TypeEdits* type, const DeclarationRef& saved) {
        return type->type == saved || *type->type == *saved;
    };
    if (old != nullptr && std::ranges::equal(types, old->shape->types, is_same)) {
        return sections_.push_back(make_section(old->shape, std::move(columns)));
    }
    if (columns[0].empty()) return;
    std::vector<DeclarationRef> declared;
    for (const TypeEdits* type : types) declared.push_back(type->type);
    sections_.push_back(make_section(make_shape(kind, std::move(declared)), std::move(columns)));
}

void Commit::keep_dead(Entity handle) {
    const bool set =
        editor.dead_handles == DeadHandles::unless_set && slots.is_touched(handle.index());
    if (!set && !slots.entity_in(handle.index())) raise_past(raised_, handle);
}

/// Of a resource, which has the last value that it was given, or of a reader.
Result<void> Commit::write_values(const TypeEdits& type) {
    const Declaration& declared = *type.type;
    const Section* old = type.kept == nullptr ? nullptr : base.find(*type.kept);
    std::vector<Cell> cells;
    for (const Edit& edit : type.edits) {
        if (declared.role == Role::resource) cells.clear();
        if (edit.at != Edit::removal) cells.push_back(type.cell(edit));
    }
    const bool kept = old != nullptr && type.edits.empty();
    Packed zero;
    if (declared.role == Role::resource && !kept && cells.empty()) {
        if (pack_value(declared.type, {}, zero, &room_)) return too_many_bytes(*editor.limits());
        cells.push_back(zero.cell(declared.type));
    }
    if (declared.role == Role::reader && !cells.empty()) {
        STELE_TRY(take_room(weight_in_shape(declared)));
    }
    const auto write = [&](RowWriter& out, std::size_t i, std::size_t at) {
        if (!declared.type.is_tag()) out.copy(at, declared.type, cells[i]);
    };
    add(section_kind(declared.role), std::array{&type},
        {kept ? old->columns[0] : write_column(cells.size(), declared.type, column_of(old), write)},
        old);
    return {};
}

void Commit::write_free_slots() {
    const Section* old = base.find(SectionKind::free_slots);
    // By range, the slots that are listed otherwise than in the base.
    std::map<std::uint32_t, Generations> changed;
    const auto note = [&](std::uint32_t slot) {
        const std::uint32_t next = slots.entity_in(slot) ? 0 : generation(slot);
        if (next == index_of(editor.base()).slots.next(slot)) return;
        changed[static_cast<std::uint32_t>(slot / page_rows)][slot] = next;
    };
    for (const std::uint32_t slot : slots.touched()) note(slot);
    for (const auto& entry : raised_) note(entry.first);
    std::vector<Column::Update> updates;
    for (auto& entry : changed) {
        each_head<Entity>(column_of(old).range(entry.first).get(), [&](Entity next) {
            entry.second.emplace(next.index(), next.generation());
        });
        Entities free;
        for (const auto& [slot, next] : entry.second) {
            if (next != 0) free.emplace_back(slot, next);
        }
        updates.push_back({entry.first, verbatim_range(free.data(), free.size(), sizeof(Entity),
                                                       Keying::by_slot, nullptr)});
    }
    add(SectionKind::free_slots, {}, {column_of(old).with(updates)}, old);
}

} // namespace stele::detail
