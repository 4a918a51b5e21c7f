#include "schema/module_builds.hpp"

#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/contributions.hpp"
#include "schema/schema_access.hpp"
#include "schema/suggest.hpp"

#include <utility>

namespace stele::detail {

/// Makes the next schema in place. The code of a type is always that of a build that declares it.
class BuildReplacement {
    using Kind = Contribution::Kind;

  public:
    BuildReplacement(const Schema& known, const Schema& more, Build host)
        : known_(known), more_(more), host_(host), next_{known} {}

    /// A module that was only joined to another's schema replaces nothing by itself, since several
    /// plugins may bring it.
    void choose_older_builds() {
        for (const Contribution& old : contributions(known_)) {
            if (old.kind != Kind::module) break;
            const auto offers_it = [&](const Contribution& each) {
                return each.kind == Kind::module && each.module == old.module &&
                       each.module == (more_.home_.empty() ? each.name : more_.home_);
            };
            if (std::ranges::any_of(contributions(more_), offers_it) && is_older(old)) {
                choose(old.module, old.build);
            }
        }
    }

    void choose_module(std::string_view name) {
        switched_off_ = name;
        leaving_.emplace(name, nullptr);
        for (const Contribution& old : contributions(known_)) {
            if (old.kind == Kind::module && old.module == name) choose(old.module, old.build);
        }
    }

    Result<NextSchema> finish() {
        Schema& schema = next_.schema;
        if (!leaving_.empty()) {
            list_builds();
            STELE_TRY(retract());
        }
        STELE_TRY(schema.extend(more_));
        STELE_TRY(put_readers_back());
        put_indexes_back();
        for (const DeclarationRef& type : shared_) prefer_new_code(*type);
        next_.changed = !leaving_.empty() || has_grown();
        return std::move(next_);
    }

  private:
    static const std::set<Contribution>& contributions(const Schema& schema) {
        return SchemaAccess::contributions(schema).all;
    }

    [[nodiscard]] bool has_grown() const {
        const auto counts = [](const Schema& of) {
            return std::array{of.entries_.size(),      of.indexes_.size(),
                              of.modules_.size(),      of.migrations_.size(),
                              of.renamed_.size(),      of.accepting_drops_.size(),
                              contributions(of).size()};
        };
        return counts(next_.schema) != counts(known_) || next_.schema.removed_ != known_.removed_;
    }

    [[nodiscard]] bool is_older(const Contribution& old) const {
        const auto is_its = [&](Kind kind) {
            return [&old, kind](const Contribution& each) {
                return each.kind == kind && each.module == old.module && each.build == old.build;
            };
        };
        if (std::ranges::any_of(contributions(more_), is_its(Kind::module))) return false;
        if (old.build == nullptr) return true;
        if (old.build == host_) return false;
        if (known_.modules_.at(old.module) != more_.modules_.at(old.module)) return true;
        bool has_types = false;
        for (const Contribution& type : contributions(known_)) {
            if (!is_its(Kind::type)(type)) continue;
            has_types = true;
            if (SchemaAccess::find_renamed(more_, type.role, type.name) != nullptr ||
                more_.removed_.contains({type.role, type.name})) {
                return true;
            }
        }
        return !has_types;
    }

    /// With the modules that its schema brought along.
    void choose(const std::string& name, Build build) {
        leaving_.emplace(name, build);
        for (const Contribution& other : contributions(known_)) {
            if (other.kind == Kind::module && other.build == build && other.name == name) {
                leaving_.emplace(other.module, build);
            }
        }
    }

    [[nodiscard]] bool leaves(const Contribution& each) const {
        return leaving_.contains({each.module, each.build});
    }

    /// What a retired build declared for the game goes with it.
    void list_builds() {
        std::set<Build> builds;
        for (const auto& [name, build] : leaving_) builds.insert(build);
        for (Build build : builds) {
            next_.replaced.push_back(build);
            const auto stays = [&](const Contribution& each) {
                return each.kind == Kind::module && each.build == build && !leaves(each);
            };
            if (build == nullptr || build == host_ ||
                std::ranges::any_of(contributions(known_), stays)) {
                continue;
            }
            next_.retired.push_back(build);
            leaving_.emplace("", build);
        }
    }

    Result<void> retract() {
        Schema& schema = next_.schema;
        std::set<Contribution>& left = schema.contributions().all;
        std::erase_if(left, [&](const Contribution& each) { return leaves(each); });
        for (const Contribution& old : contributions(known_)) {
            if (!leaves(old)) continue;
            if (old.kind == Kind::type) STELE_TRY(retract_type(old));
            if (old.kind == Kind::migration) {
                if (!is_loaded(old.build)) return unloaded(old);
                schema.migrations_.erase({old.module, old.version});
            }
            const auto removes_it = [&](const Contribution& each) {
                return each.kind == Kind::removal && each.role == old.role && each.name == old.name;
            };
            if (old.kind == Kind::removal && std::ranges::none_of(left, removes_it)) {
                schema.removed_.erase({old.role, old.name});
            }
        }
        std::erase_if(schema.entries_, [&](const SchemaEntry& entry) {
            return !switched_off_.empty() && entry.declaration->module == switched_off_ &&
                   schema.contributions().declarers(*entry.declaration).empty();
        });
        set_readers_aside();
        set_indexes_aside();
        std::erase_if(schema.renamed_, [&](const auto& old) {
            const auto is_it = [&](const Declaration& reader) {
                return old.first.first == Role::reader && old.second == reader.name;
            };
            return schema.find(old.first.first, old.second) == nullptr &&
                   std::ranges::none_of(readers_, is_it);
        });
        for (const auto& [name, build] : leaving_) {
            if (!name.empty()) retract_module(name);
        }
        return {};
    }

    static Error unloaded(const Contribution& old) {
        return invalid("the library that declared ", module_text(old.module),
                       " was unloaded while the world still needed its code; unload it only after "
                       "the new build's extend, or after switch_off");
    }

    Result<void> retract_type(const Contribution& old) {
        Schema& schema = next_.schema;
        const SchemaEntry* const before = SchemaAccess::find(known_, old.role, old.name);
        const Declaration& type = *before->declaration;
        const auto has_its_code = [&](const Contribution* each) {
            return each->storable == before->storable;
        };
        if (before->storable != nullptr &&
            std::ranges::none_of(SchemaAccess::contributions(known_).declarers(type),
                                 has_its_code)) {
            return unloaded(old);
        }
        const auto entry = place_of(type);
        if (entry == schema.entries_.end()) return {};
        const SchemaEntry* const offered = SchemaAccess::find(more_, old.role, old.name);
        const std::vector<const Contribution*> others = schema.contributions().declarers(type);
        if (others.empty()) {
            if (offered != nullptr && old.storable != nullptr &&
                offered->storable == old.storable) {
                return invalid("the new build of ", module_text(old.module),
                               " uses the old build's code for ", old.name,
                               "; compile both with -fvisibility=hidden");
            }
            schema.entries_.erase(entry);
        } else if (std::ranges::none_of(others, has_its_code)) {
            pass_code_on(*entry, others, offered);
        }
        return {};
    }

    /// Another build's code is only a stand-in against which `extend` checks the new build's.
    void pass_code_on(SchemaEntry& entry, std::span<const Contribution* const> others,
                      const SchemaEntry* offered) {
        const Contribution* heir = nullptr;
        for (const Contribution* other : others) {
            if (other->storable != nullptr && (heir == nullptr || other->build == host_)) {
                heir = other;
            }
        }
        const SchemaEntry none;
        const SchemaEntry& fallback = offered != nullptr ? *offered : none;
        entry.key = heir != nullptr ? heir->key : fallback.key;
        entry.storable = heir != nullptr ? heir->storable : fallback.storable;
        if (heir != nullptr && heir->build != host_) shared_.push_back(entry.declaration);
    }

    /// A plugin that only shares a type may be unloaded without a word.
    void prefer_new_code(const Declaration& type) {
        const SchemaEntry* offered = SchemaAccess::find(more_, type.role, type.name);
        if (offered == nullptr || offered->storable == nullptr) return;
        SchemaEntry& entry = *place_of(type);
        entry.key = offered->key;
        entry.storable = offered->storable;
    }

    std::vector<SchemaEntry>::iterator place_of(const Declaration& type) {
        std::vector<SchemaEntry>& entries = next_.schema.entries_;
        const SchemaEntry* found = SchemaAccess::find(next_.schema, type.role, type.name);
        return found == nullptr ? entries.end() : entries.begin() + (found - entries.data());
    }

    void retract_module(const std::string& name) {
        Schema& schema = next_.schema;
        std::erase(schema.accepting_drops_, name);
        if (const auto offered = more_.modules_.find(name); offered != more_.modules_.end()) {
            schema.modules_[name] = offered->second;
            return;
        }
        const auto is_of_it = [&](const auto& each) { return each.module == name; };
        const auto has_it = [&](const SchemaEntry& entry) { return is_of_it(*entry.declaration); };
        if (std::ranges::any_of(contributions(schema), is_of_it)) return;
        if (name == schema.home_ || std::ranges::any_of(schema.entries_, has_it) ||
            std::ranges::any_of(readers_, is_of_it)) {
            schema.contributions().all.insert({Kind::module, name});
        } else {
            schema.modules_.erase(name);
        }
    }

    /// Those that stay while their relation goes. Their events follow its new payload.
    void set_readers_aside() {
        Schema& schema = next_.schema;
        for (const Declaration* reader : schema.declarations(Role::reader)) {
            if (schema.find(Role::relation, reader->relation) == nullptr) {
                readers_.push_back(*reader);
            }
        }
        for (const Declaration& reader : readers_) schema.entries_.erase(place_of(reader));
    }

    Result<void> put_readers_back() {
        Schema& schema = next_.schema;
        for (Declaration& reader : readers_) {
            const SchemaEntry* read =
                SchemaAccess::find_renamed(schema, Role::relation, reader.relation);
            const Declaration* again = schema.find(Role::reader, reader.name);
            if (read == nullptr ||
                (again != nullptr && again->relation != read->declaration->name)) {
                return Error(ErrorCode::schema_mismatch,
                             cat("the reader ", reader.name, " of ", module_text(reader.module),
                                 " still reads ", reader.relation,
                                 "; declare a reader in the module of its relation"));
            }
            reader.relation = read->declaration->name;
            if (again == nullptr) STELE_TRY(SchemaAccess::insert(schema, std::move(reader)));
        }
        return {};
    }

    /// Those that stay while their component goes.
    void set_indexes_aside() {
        Schema& schema = next_.schema;
        for (const DeclaredIndex& index : std::exchange(schema.indexes_, {})) {
            const auto declares_it = [&](const Contribution& each) {
                return each.kind == Kind::index && each.name == index.component &&
                       each.path == index.path;
            };
            if (std::ranges::any_of(contributions(known_), declares_it) &&
                std::ranges::none_of(contributions(schema), declares_it)) {
                continue;
            }
            const bool has_component = schema.find(Role::component, index.component) != nullptr;
            (has_component ? schema.indexes_ : indexes_).push_back(index);
        }
    }

    /// An index goes with its key.
    void put_indexes_back() {
        Schema& schema = next_.schema;
        for (const DeclaredIndex& index : indexes_) {
            const SchemaEntry* type =
                SchemaAccess::find_renamed(schema, Role::component, index.component);
            if (type == nullptr) continue;
            if (const Result<KeyPlace> key = find_key(*type->declaration, index.path)) {
                SchemaAccess::insert(schema, {type->declaration->name, key->path, index.unique});
            }
        }
    }

    const Schema& known_;
    const Schema& more_;
    Build host_;
    NextSchema next_;
    std::string_view switched_off_;
    /// Each with the module that it loses.
    std::set<std::pair<std::string, Build>> leaving_;
    std::vector<Declaration> readers_;
    std::vector<DeclaredIndex> indexes_;
    /// The types that have another plugin's code for now.
    std::vector<DeclarationRef> shared_;
};

Result<NextSchema> with_schema(const Schema& known, const Schema& more, Build host) {
    BuildReplacement replacement(known, more, host);
    replacement.choose_older_builds();
    return replacement.finish();
}

Result<NextSchema> without_module(const Schema& known, std::string_view name, Build host) {
    if (!known.modules().contains(name)) {
        return Error(ErrorCode::not_found,
                     cat("there is no module ", quote(name),
                         suggest(name, known.modules(), &Modules::value_type::first)));
    }
    const Schema nothing;
    BuildReplacement replacement(known, nothing, host);
    replacement.choose_module(name);
    return replacement.finish();
}

} // namespace stele::detail
