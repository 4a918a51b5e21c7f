// What a schema knows of other releases: versions, modules, old names, removed types and
// migrations.
#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/contributions.hpp"
#include "schema/field_path.hpp"
#include "schema/object_layout.hpp"
#include "schema/schema_access.hpp"

namespace stele {

using namespace detail;

namespace {

template <class... Parts> Error conflict(const Declaration& added, const Parts&... parts) {
    return {ErrorCode::schema_mismatch,
            cat("the ", to_string(added.role), " ", added.name, " is already declared", parts...)};
}

Result<void> check_same(const SchemaEntry& known, const SchemaEntry& added) {
    if (!same_but_for_module(*known.declaration, *added.declaration)) {
        return conflict(*added.declaration, " as ", to_string(*known.declaration), ", not ",
                        to_string(*added.declaration));
    }
    if (added.storable != nullptr && !known.key.matches(added.key)) {
        return conflict(*added.declaration, ", and not with this C++ type");
    }
    if (added.storable != nullptr && known.storable != nullptr &&
        added.storable != known.storable &&
        layout_hash(added.storable->binding()) != layout_hash(known.storable->binding())) {
        return conflict(*added.declaration, ", and its C++ type has another layout there");
    }
    return {};
}

} // namespace

std::string detail::module_text(std::string_view name) {
    return name.empty() ? "the game" : "the module " + quote(name);
}

Error detail::name_taken(Role role, std::string_view name, std::string_view old_name) {
    return invalid("the ", to_string(role), " ", quote(name), " was ", quote(old_name),
                   ", but that name is taken; move its values in a migration instead");
}

Schema Schema::for_module(std::string name, std::uint32_t version, Build build) {
    Schema schema;
    or_misuse(schema.declare_module(name, version));
    schema.contributions().home = build;
    schema.contributions().all.insert({Contribution::Kind::module, name, build});
    schema.home_ = std::move(name);
    return schema;
}

Result<void> Schema::declare_module(std::string name, std::uint32_t version) {
    if (!is_valid_name(name)) {
        return invalid("the module name ", quote(name), " is empty or not printable");
    }
    const auto& [known, known_version] = *modules_.try_emplace(std::move(name), version).first;
    if (known_version == version) return {};
    return Error(ErrorCode::schema_mismatch, cat(module_text(known), " is already at version ",
                                                 known_version, ", not ", version));
}

std::uint32_t Schema::version() const { return home_.empty() ? version_ : modules_.at(home_); }

Schema& Schema::set_version(std::uint32_t version) {
    (home_.empty() ? version_ : modules_[home_]) = version;
    return *this;
}

Result<void> Schema::add_old_name(Role role, std::string_view name, std::string old_name) {
    if (find(role, old_name) != nullptr) return name_taken(role, name, old_name);
    const auto& [old, present] = *renamed_.try_emplace({role, std::move(old_name)}, name).first;
    if (present != name) return name_taken(role, name, old.second);
    return {};
}

Schema& Schema::was(std::string old_name) {
    if (last_ == nullptr) misuse(cat("was(", quote(old_name), ") has to follow a declaration"));
    or_misuse(add_old_name(last_->role, last_->name, std::move(old_name)));
    return *this;
}

Schema& Schema::removed(const std::string& name, const std::vector<std::string>& fields) {
    for (const Role role : roles) removed(name, role, fields);
    return *this;
}

Schema& Schema::removed(std::string name, Role role, std::vector<std::string> fields) {
    Contributions& made = contributions();
    made.all.insert({Contribution::Kind::removal, home_, made.home, name, role});
    std::ranges::move(fields, std::back_inserter(removed_[{role, std::move(name)}]));
    return *this;
}

Schema& Schema::accept_drops(bool accept) {
    std::erase(accepting_drops_, home_);
    if (accept) accepting_drops_.push_back(home_);
    return *this;
}

Schema& Schema::add_migration(std::uint32_t version, Build build, Migrate step) {
    if (version == 0) misuse("a migration is named for the version that it leads to, so not 0");
    if (migrations_.contains({home_, version})) {
        misuse(cat(module_text(home_), " already has a migration to version ", version));
    }
    migrations_[{home_, version}] = std::make_shared<const Migrate>(std::move(step));
    contributions().all.insert({Contribution::Kind::migration, home_, build, "", {}, version});
    if (!home_.empty()) contributions().all.insert({Contribution::Kind::module, home_, build});
    return *this;
}

Result<void> Schema::extend(const Schema& more) {
    Schema grown = *this;
    for (const auto& [name, version] : more.modules_) {
        STELE_TRY(grown.declare_module(name, version));
    }
    for (const bool readers : {false, true}) {
        for (const SchemaEntry& entry : more.entries_) {
            Declaration added = *entry.declaration;
            if ((added.role == Role::reader) != readers) continue;
            if (const SchemaEntry* known = SchemaAccess::find(grown, added.role, added.name)) {
                STELE_TRY(check_same(*known, entry));
                continue;
            }
            if (entry.owned && added.options.aspect.empty()) added.options.aspect = main_aspect;
            STELE_TRY(grown.insert(std::move(added), entry.key, entry.storable));
        }
    }
    for (const DeclaredIndex& added : more.indexes_) {
        const DeclaredIndex* known = SchemaAccess::insert(grown, added);
        if (known == nullptr || known->unique == added.unique) continue;
        return Error(ErrorCode::schema_mismatch,
                     cat("the index on ", join_path(added.component, added.path),
                         " is already declared as ", added.unique ? "not unique" : "unique"));
    }
    for (const auto& [old, name] : more.renamed_) {
        STELE_TRY(grown.add_old_name(old.first, name, old.second));
    }
    for (const auto& [old, fields] : more.removed_) {
        std::vector<std::string>& known = grown.removed_[old];
        for (const std::string& field : fields) {
            if (std::ranges::find(known, field) == known.end()) known.push_back(field);
        }
    }
    for (const std::string& owner : more.accepting_drops_) {
        if (!owner.empty() && !SchemaAccess::accepts_drops(grown, owner)) {
            grown.accepting_drops_.push_back(owner);
        }
    }
    for (const auto& [key, step] : more.migrations_) {
        // A module that is added again brings the same chain.
        if (grown.migrations_.emplace(key, step).first->second != step && key.first.empty()) {
            return invalid("the game already has a migration to version ", key.second);
        }
    }
    for (Contribution added : SchemaAccess::contributions(more).all) {
        // Of a migration that both have, the first stays.
        if (added.kind == Contribution::Kind::migration &&
            migrations_.contains({added.module, added.version})) {
            continue;
        }
        if (added.kind == Contribution::Kind::module && !more.home_.empty()) {
            added.name = more.home_;
        }
        grown.contributions().all.insert(std::move(added));
    }
    grown.last_ = nullptr;
    *this = std::move(grown);
    return {};
}

const SchemaEntry* SchemaAccess::find_renamed(const Schema& schema, Role role,
                                              std::string_view name) {
    if (const SchemaEntry* entry = find(schema, role, name)) return entry;
    const auto old = schema.renamed_.find({role, std::string(name)});
    return old == schema.renamed_.end() ? nullptr : find(schema, role, old->second);
}

std::optional<std::uint32_t> SchemaAccess::version_of(const Schema& schema, std::string_view name) {
    if (name.empty()) return schema.version_;
    const auto found = schema.modules_.find(name);
    return found == schema.modules_.end() ? std::nullopt : std::optional(found->second);
}

Result<void> detail::check_not_newer(const Schema& saved, const Schema& known) {
    Modules versions = saved.modules();
    versions.emplace("", *SchemaAccess::version_of(saved, ""));
    for (const auto& [name, version] : versions) {
        const std::uint32_t ours = SchemaAccess::version_of(known, name).value_or(version);
        if (version <= ours) continue;
        return Error(ErrorCode::newer_game,
                     cat("saved by version ", version, " of ", module_text(name),
                         ", but this is version ", ours, "; update it"));
    }
    return {};
}

Result<void> detail::check_history(const Schema& schema) {
    for (const auto& [key, step] : SchemaAccess::migrations(schema)) {
        const std::uint32_t version = SchemaAccess::version_of(schema, key.first).value_or(0);
        if (key.second <= version) continue;
        return invalid(module_text(key.first), " has a migration to version ", key.second,
                       ", but is at version ", version, "; raise that");
    }
    for (const auto& [old, fields] : SchemaAccess::removed(schema)) {
        const SchemaEntry* entry = SchemaAccess::find_renamed(schema, old.first, old.second);
        if (entry == nullptr || entry->declaration->transient) continue;
        return invalid("the ", to_string(old.first), " ", quote(old.second),
                       " is declared as removed, but that name is in use; choose another, or give "
                       "removed() the role of the type that has gone");
    }
    return {};
}

} // namespace stele
