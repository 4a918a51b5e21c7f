// Which build of which module put each thing into a schema. A type that several declare has a
// contribution from each, and the schema's entry has the code of one of them.
#pragma once

#include <stele/schema.hpp>

#include <set>
#include <tuple>

namespace stele::detail {

struct Contribution {
    enum class Kind : std::uint8_t { module, type, migration, removal, index };

    Kind kind = Kind::module;
    /// Empty for the game.
    std::string module;
    /// Null for what has no code and belongs to no module. Also for a module that is switched off,
    /// but stays in the schema since another shares one of its types.
    Build build = nullptr;
    /// That of a type: declared, removed or indexed. For a module: that whose schema brought it.
    std::string name{};
    Role role = Role::component;
    /// Of a migration.
    std::uint32_t version = 0;

    // Of a C++ type.
    TypeKey key{};
    const Storable* storable = nullptr;
    /// Of an index.
    std::string path{};

    /// Those of one type are adjacent.
    friend bool operator<(const Contribution& a, const Contribution& b) {
        const auto parts = [](const Contribution& one) {
            return std::tie(one.kind, one.role, one.name, one.version, one.path, one.module);
        };
        return parts(a) != parts(b) ? parts(a) < parts(b) : std::less<>()(a.build, b.build);
    }
};

struct Contributions {
    std::set<Contribution> all;
    /// The build that called `Schema::for_module`.
    Build home = nullptr;

    /// Those of the builds that declare this type and are still loaded.
    [[nodiscard]] std::vector<const Contribution*> declarers(const Declaration& type) const {
        std::vector<const Contribution*> found;
        for (auto at =
                 all.lower_bound({Contribution::Kind::type, "", nullptr, type.name, type.role});
             at != all.end() && at->kind == Contribution::Kind::type && at->role == type.role &&
             at->name == type.name;
             ++at) {
            if (at->build == nullptr || is_loaded(at->build)) found.push_back(&*at);
        }
        return found;
    }
};

} // namespace stele::detail
