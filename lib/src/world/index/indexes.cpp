#include "world/index/indexes.hpp"

#include "base/text.hpp"
#include "schema/field_path.hpp"

namespace stele::detail {

void Indexes::detach() {
    for (IndexedType* indexed : attached_) indexed->detach();
    attached_.clear();
    for (Aspect* aspect : storage_.aspects) {
        for (LiveType* type : aspect->indexed) type->report_keys_to(nullptr);
        aspect->indexed.clear();
    }
}

void Indexes::attach() {
    detach();
    std::span<const DeclaredIndex> rest = SchemaAccess::indexes(*types_.schemas.own);
    while (!rest.empty()) {
        const std::string& name = rest[0].component;
        const auto count =
            static_cast<std::size_t>(std::ranges::count(rest, name, &DeclaredIndex::component));
        LiveType& type = types_.named(Role::component, name);
        auto known = std::ranges::find(all_, &type, &IndexedType::component);
        if (known == all_.end()) known = all_.emplace(known, type, storage_, commands_);
        if (spare_lists_ == nullptr) spare_lists_ = std::make_shared<SpareLists>();
        attached_.push_back(&*known);
        known->attach(type, rest.first(count), spare_lists_);
        aspect_of(type).indexed.push_back(&type);
        type.report_keys_to(&*known);
        rest = rest.subspan(count);
    }
}

LiveIndex& Indexes::find(const LiveType& type, std::string_view path) {
    auto* indexed = static_cast<IndexedType*>(type.key_changes);
    // The game's code also runs while the world changes its types.
    if (const auto known = indexed != nullptr
                               ? all_.end()
                               : std::ranges::find(all_, type.name(), &IndexedType::name);
        known != all_.end()) {
        indexed = &*known;
    }
    if (indexed != nullptr) {
        if (LiveIndex* index = indexed->find(path)) return *index;
        // The path may be spelt in another way.
        const Result<KeyPlace> key = find_key(*type.declared, path);
        if (LiveIndex* index = key ? indexed->find(key->path) : nullptr) return *index;
    }
    std::string others;
    for (const DeclaredIndex& index : SchemaAccess::indexes(*types_.schemas.own)) {
        if (index.component != type.name()) continue;
        others += cat(others.empty() ? "; there is one on " : " and on ",
                      join_path(index.component, index.path));
    }
    misuse(cat("the schema has no index on ", printable(join_path(type.name(), path)),
               others.empty() ? "; declare it with Schema::index" : others));
}

Result<void> Indexes::check() const {
    for (IndexedType* type : attached_) STELE_TRY(type->check());
    return {};
}

} // namespace stele::detail
