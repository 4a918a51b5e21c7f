// The steps of evolving a snapshot: match its types, run the migrations, settle what the result
// declares, and then make it.
#include "evolve/evolve.hpp"

#include "evolve/inputs.hpp"
#include "evolve/rebuild.hpp"
#include "types/attempt.hpp"
#include "types/suggest.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// The game's come first, then each module's in the order of their names.
Result<void> run_migrations(Sheets& sheets) {
    const Schema& schema = sheets.how.schema;
    Modules chains = schema.modules();
    chains.emplace("", *SchemaAccess::version_of(schema, ""));
    const Migrations& steps = SchemaAccess::migrations(schema);

    for (const auto& [name, version] : chains) {
        // A module that the save has never met has nothing in it to migrate.
        const std::uint32_t saved =
            SchemaAccess::version_of(sheets.snapshot.schema(), name).value_or(version);
        if (saved == version) continue;
        for (auto step = steps.upper_bound({name, saved});
             step != steps.end() && step->first.first == name; ++step) {
            const Result<void> done =
                caught_as(ErrorCode::schema_mismatch, [&] { return sheets.run(*step->second); });
            if (!done) {
                const auto& [sheet, owner] = sheets.visited;
                return done.error().within(
                    cat("the migration of ", module_text(name), " to version ", step->first.second,
                        sheet == nullptr ? "" : cat(", at ", sheet->name, " of ", owner)));
            }
        }
        sheets.notes.insert({What::migrated, name, cat("from version ", saved, " to ", version)});
    }
    return {};
}

/// Decides what becomes of each sheet, and so what the result declares.
class Settlement {
  public:
    explicit Settlement(Sheets& sheets) : sheets_(sheets), how_(sheets.how) {}

    Result<std::shared_ptr<const Schema>> settle() {
        if (how_.part) schema_.emplace();
        for (auto& [key, sheet] : sheets_.all) {
            if (how_.part && (sheet.role > Role::relation || !sheet.in_use())) continue;
            STELE_TRY(sheet.present != nullptr ? known(sheet) : unknown(sheet));
        }
        if (how_.unknown == Unknown::carry && !how_.part) {
            for (const auto& [name, version] : sheets_.snapshot.schema().modules()) {
                if (!how_.schema.modules().contains(name)) {
                    STELE_TRY(SchemaAccess::declare_module(grown(), name, version));
                }
            }
        }
        return schema_ ? std::make_shared<const Schema>(std::move(*schema_)) : how_.described;
    }

  private:
    Schema& grown() { return schema_ ? *schema_ : schema_.emplace(*how_.described); }

    Result<void> declare(Declaration type) {
        const Schema& versions =
            how_.schema.modules().contains(type.module) ? how_.schema : sheets_.snapshot.schema();
        if (!type.module.empty() && !grown().modules().contains(type.module)) {
            STELE_TRY(SchemaAccess::declare_module(grown(), type.module,
                                                   versions.modules().at(type.module)));
        }
        return SchemaAccess::insert(grown(), std::move(type));
    }

    void drop(Sheet& sheet, std::string why) {
        if (sheet.in_use()) sheets_.notes.insert({What::dropped, sheet.name, std::move(why)});
        sheets_.drop(sheet);
    }

    void note_structure(const Declaration& saved, const Declaration& present) {
        if (saved.role <= Role::relation && saved.options != present.options) {
            sheets_.restructured = true;
        }
    }

    Result<void> known(Sheet& sheet) {
        const Declaration* present = sheet.declared();
        if (present == nullptr) {
            drop(sheet, "since it is transient now");
            return {};
        }
        if (how_.part) STELE_TRY(declare(*present));
        if (sheet.role == Role::resource && !sheet.in_use()) {
            sheet.stored = false;
            sheet.open = true;
            sheet.values[{}] = {};
            sheets_.notes.insert({What::defaulted, sheet.name});
        }
        if (!sheet.stored) return {};
        const Declaration& saved = *sheet.saved;
        if (sheet.role == Role::reader &&
            sheets_.find(Role::relation, saved.relation).name != present->relation) {
            drop(sheet, "since it reads another relation now");
            return {};
        }
        note_structure(saved, *present);
        if (saved.name != present->name) {
            sheets_.notes.insert({What::renamed, present->name, "from " + saved.name});
        }
        RelationOptions options = saved.options;
        options.aspect = present->options.aspect;
        if (options != present->options) {
            sheets_.notes.insert({What::converted, present->name, "to its new options"});
        }
        if (options != saved.options) {
            sheets_.notes.insert(
                {What::converted, present->name,
                 cat("to the aspect ", options.aspect.empty() ? main_aspect : options.aspect)});
        }
        return {};
    }

    Result<void> unknown(Sheet& sheet) {
        if (sheet.saved == nullptr) {
            if (!sheet.in_use()) return {};
            return Error(ErrorCode::schema_mismatch,
                         cat("the migrations leave values in the ", to_string(sheet.role), " ",
                             quote(sheet.name), ", which the schema does not declare",
                             suggest(sheet.name, how_.schema, sheet.role)));
        }
        const std::string& owner = sheet.saved->module;
        const bool switched_off = !SchemaAccess::version_of(how_.schema, owner);
        if (how_.unknown == Unknown::drop) {
            drop(sheet, "since the schema does not declare it");
        } else if (sheet.in_use() || (switched_off && !sheet.dropped)) {
            return carry(sheet);
        }
        return {};
    }

    Result<void> carry(Sheet& sheet) {
        Declaration type = *sheet.saved;
        if (type.role == Role::reader) {
            Sheet& relation = sheets_.find(Role::relation, type.relation);
            if (relation.declared() == nullptr &&
                (relation.present != nullptr || relation.dropped)) {
                drop(sheet, "with its relation");
                return {};
            }
            if (grown().find(Role::relation, relation.name) == nullptr) STELE_TRY(carry(relation));
            type.relation = relation.name;
        }
        if (SchemaAccess::is_transient_aspect(how_.schema, type.options.aspect)) {
            type.options.aspect.clear();
        }
        STELE_TRY(declare(std::move(type)));
        if (!sheet.in_use()) return {};
        note_structure(*sheet.saved, *grown().find(sheet.role, sheet.name));
        const std::string& owner = sheet.saved->module;
        sheets_.notes.insert(
            {What::carried, sheet.name, owner.empty() ? "" : "of " + module_text(owner)});
        return {};
    }

    Sheets& sheets_;
    const Evolution& how_;
    /// Nothing while `described` will do.
    std::optional<Schema> schema_;
};

} // namespace

Result<Evolved> evolve(const Snapshot& snapshot, const Evolution& how) {
    STELE_TRY(check_not_newer(snapshot.schema(), how.schema));
    Sheets sheets(snapshot, how);
    STELE_TRY(sheets.match());
    STELE_TRY(run_migrations(sheets));
    STELE_TRY(settle_inputs(sheets));
    const auto schema = Settlement(sheets).settle();
    STELE_TRY(schema);
    const Result<Snapshot> result = (sheets.restructured ? rebuild : rewrite)(sheets, *schema);
    STELE_TRY(result);
    return Evolved{result->with_metadata(snapshot.metadata()),
                   {{sheets.notes.begin(), sheets.notes.end()}}};
}

} // namespace stele::detail
