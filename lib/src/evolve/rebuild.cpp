#include "evolve/rebuild.hpp"

#include "evolve/fill_pile.hpp"
#include "snapshot/validate.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Only a migration can have made something that the validator refuses.
Error left_by_migration(const Error& error) {
    return Error(ErrorCode::schema_mismatch, error.message()).within("after the migrations");
}

class Rewriter {
  public:
    Rewriter(Sheets& sheets, const std::shared_ptr<const Schema>& schema)
        : sheets_(sheets), schema_(schema) {}

    Result<Snapshot> run() {
        const State& saved = state_of(sheets_.snapshot);
        std::vector<SectionRef> sections;
        for (const SchemaEntry& entry : SchemaAccess::entries(*schema_)) {
            const Declaration& type = *entry.declaration;
            const Sheet& sheet = sheets_.find(type.role, type.name);
            if (!sheet.in_use() || (!sheet.open && same_but_for_module(*sheet.saved, type))) {
                continue;
            }
            Changed& changed = changed_.emplace(&sheet, Changed{{entry.declaration}}).first->second;
            changed.keeps_values =
                type.role <= Role::relation && !sheet.open && sheet.saved->type == type.type;
            if (!changed.keeps_values) STELE_TRY(fill_pile(sheets_, *schema_, changed.pile));
            std::uint64_t room = UINT64_MAX;
            if (type.role == Role::resource) sections.push_back(build_resource(changed.pile, room));
            if (type.role == Role::reader) sections.push_back(build_unread(changed.pile));
        }
        for (const SectionRef& section : saved.sections) sections.push_back(rewritten(section));
        Snapshot result = make_snapshot(schema_, std::move(sections));
        if (changed_.empty()) return result;
        if (auto valid = validate(state_of(result), saved); !valid) {
            return left_by_migration(valid.error());
        }
        return result;
    }

  private:
    struct Changed {
        Pile pile;
        /// Only its name is new.
        bool keeps_values = false;
        /// How many of the items have gone into columns.
        std::size_t used = 0;
    };

    Changed* change_of(const Declaration& saved) {
        const auto found = changed_.find(&sheets_.find(saved.role, saved.name));
        return found == changed_.end() ? nullptr : &found->second;
    }

    SectionRef rewritten(const SectionRef& section) {
        const Shape& shape = *section->shape;
        if (shape.kind >= SectionKind::resource) {
            const Sheet& sheet = sheets_.find(shape.types[0]->role, shape.types[0]->name);
            return sheet.open || changed_.contains(&sheet) ||
                           schema_->find(sheet.role, sheet.name) == nullptr
                       ? nullptr
                       : section;
        }
        const auto changes = [&](const DeclarationRef& type) {
            return change_of(*type) != nullptr;
        };
        if (changed_.empty() || std::ranges::none_of(shape.types, changes)) return section;
        return shape.kind == SectionKind::pairs ? pairs(*section) : table(*section);
    }

    SectionRef pairs(const Section& saved) {
        const Changed& changed = *change_of(*saved.shape->types[0]);
        const Pile& pile = changed.pile;
        ShapeRef shape = make_shape(SectionKind::pairs, {pile.declared});
        if (changed.keeps_values) return make_section(std::move(shape), saved.columns);
        const std::vector<PairHead> heads = heads_of<PairHead>(saved.columns[0]);
        Column column = write_pairs(
            shape->columns[0].row, pile, heads.size(), [&](std::size_t i) { return heads[i]; },
            [&](std::size_t i) -> const Item& { return pile.items[i]; });
        return make_section(std::move(shape), {std::move(column)});
    }

    SectionRef table(const Section& saved) {
        std::vector<DeclarationRef> types;
        std::map<std::string_view, Column> by_name;
        for (const DeclarationRef& type : saved.shape->types) {
            Changed* changed = change_of(*type);
            const Declaration& present =
                *types.emplace_back(changed == nullptr ? type : changed->pile.declared);
            if (present.role != Role::component || present.type.is_tag()) continue;
            by_name[present.name] = changed == nullptr || changed->keeps_values
                                        ? saved.columns[saved.shape->column_of(*type)]
                                        : column(*changed, saved);
        }
        std::vector<Column> columns{saved.columns[0]};
        for (auto& [name, column] : by_name) columns.push_back(std::move(column));
        std::ranges::sort(types, [](const DeclarationRef& a, const DeclarationRef& b) {
            return comes_before(*a, *b);
        });
        return make_section(make_shape(SectionKind::table, std::move(types)), std::move(columns));
    }

    Column column(Changed& changed, const Section& table) {
        const Pile& pile = changed.pile;
        const Type& type = pile.declared->type;
        const bool by_owner = sheets_.find(Role::component, pile.declared->name).open;
        const std::vector<Entity> ids = heads_of<Entity>(table.columns[0]);
        return write_column(
            ids.size(), type, {}, [&](RowWriter& out, std::size_t row, std::size_t at) {
                const Item& item =
                    by_owner ? *std::ranges::lower_bound(pile.items, ids[row], {}, &Item::owner)
                             : pile.items[changed.used++];
                out.copy(at, type, pile.cell(item));
            });
    }

    Sheets& sheets_;
    const std::shared_ptr<const Schema>& schema_;
    std::map<const Sheet*, Changed> changed_;
};

} // namespace

Result<Snapshot> rewrite(Sheets& sheets, const std::shared_ptr<const Schema>& schema) {
    return Rewriter(sheets, schema).run();
}

Result<Snapshot> rebuild(Sheets& sheets, const std::shared_ptr<const Schema>& schema) {
    Draft draft(schema);
    sheets.tenants().fill(draft);
    for (const Table& table : sheets.snapshot.tables()) {
        draft.order_rows(table.entities, table.aspect);
    }
    for (Pile& pile : draft.piles) STELE_TRY(fill_pile(sheets, *schema, pile));
    Result<Snapshot> built = assemble(draft);
    if (!built) return left_by_migration(built.error());
    return built;
}

} // namespace stele::detail
