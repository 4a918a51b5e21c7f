#include "evolve/settlement.hpp"

#include "evolve/load_errors.hpp"

namespace stele::detail {
namespace {

class Settlement {
  public:
    explicit Settlement(Sheets& sheets) : sheets_(sheets), how_(sheets.how) {}

    Result<std::shared_ptr<const Schema>> settle() {
        if (how_.part) schema_.emplace();
        for (auto& [key, sheet] : sheets_.all) {
            if (how_.part && (sheet.role > Role::relation || !sheet.in_use())) continue;
            STELE_TRY(sheet.present != nullptr ? known(sheet) : unknown(sheet));
        }
        if (how_.unknown != Unknown::drop && !how_.part) {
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

    /// Whether the game has said that the relation whose events a saved reader holds has gone.
    bool reads_dropped_relation(const Sheet& sheet) {
        if (sheet.role != Role::reader || sheet.saved == nullptr) return false;
        const Sheet& relation = sheets_.find(Role::relation, sheet.saved->relation);
        return relation.declared() == nullptr && relation.dropped;
    }

    Result<void> require_empty(Sheet& sheet) {
        // A migration may have despawned all that had it.
        if (sheet.in_use() && sheets_.restructured) sheets_.open(sheet.role, sheet.name);
        return sheet.in_use() ? lost_type(sheets_, sheet) : Result<void>();
    }

    void note_structure(const Declaration& saved, const Declaration& present) {
        if (saved.role <= Role::relation && saved.options != present.options) {
            sheets_.restructured = true;
        }
    }

    Result<void> known(Sheet& sheet) {
        const Declaration* present = sheet.declared();
        if (present == nullptr) {
            if (sheet.removed || how_.accepts_drops(sheet.owner()) ||
                reads_dropped_relation(sheet)) {
                drop(sheet, "since it is transient now");
            }
            return require_empty(sheet);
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
            if (sheet.in_use() && !how_.accepts_drops(sheet.owner()) &&
                !reads_dropped_relation(sheet)) {
                return needs_migration(sheets_, *present,
                                       cat("the reader ", sheet.name, " has unread events of ",
                                           saved.relation, ", but reads ", present->relation,
                                           " now"));
            }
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
        const bool switched_off =
            sheet.saved != nullptr && !SchemaAccess::version_of(how_.schema, sheet.saved->module);
        if (sheet.removed && !switched_off) {
            drop(sheet, "since it was removed");
        } else if (sheet.saved == nullptr) {
            return {};
        } else if (reads_dropped_relation(sheet) && how_.unknown != Unknown::drop) {
            drop(sheet, "with its relation");
        } else if (how_.unknown == Unknown::carry ||
                   (how_.unknown == Unknown::refuse && how_.carries(*sheet.saved))) {
            // A module's unused types stay too, so that they are not taken for new ones later.
            const bool of_module = !sheet.saved->module.empty() && how_.carries(*sheet.saved);
            if (sheet.in_use() || (of_module && !sheet.dropped)) return carry(sheet);
        } else if (how_.unknown == Unknown::drop || how_.accepts_drops(sheet.owner())) {
            drop(sheet, "since the schema does not declare it");
        } else {
            return require_empty(sheet);
        }
        return {};
    }

    Result<void> carry(Sheet& sheet) {
        Declaration type = *sheet.saved;
        if (type.role == Role::reader) {
            Sheet& relation = sheets_.find(Role::relation, type.relation);
            if (relation.present != nullptr && relation.declared() == nullptr) {
                return sheet.in_use() ? lost_type(sheets_, relation) : Result<void>();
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

Result<std::shared_ptr<const Schema>> settle_types(Sheets& sheets) {
    return Settlement(sheets).settle();
}

} // namespace stele::detail
