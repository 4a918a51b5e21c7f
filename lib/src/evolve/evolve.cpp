#include "evolve/evolve.hpp"

#include <unordered_set>

namespace stele::detail {
namespace {

Result<void> match(const Declaration& saved, const Schema& schema) {
    const Declaration* now = schema.find(saved.role, saved.name);
    if (now != nullptr && *now == saved) return {};
    const std::string what = cat("the ", to_string(saved.role), " ", saved.name);
    return Error(ErrorCode::schema_mismatch,
                 now == nullptr
                     ? cat(what, " is in the snapshot, but this schema does not declare it")
                     : cat(what, " was saved as ", to_string(saved), ", but this schema has ",
                           to_string(*now)));
}

} // namespace

Result<Snapshot> evolve(const Snapshot& snapshot, const std::shared_ptr<const Schema>& schema,
                        FunctionRef<SectionRef(const Declaration&)> fresh) {
    const State& state = state_of(snapshot);
    if (state.schema == schema) return snapshot;
    std::unordered_set<const Declaration*> matched;
    for (const SectionRef& section : state.sections) {
        for (const DeclarationRef& type : section->shape->types) {
            if (matched.insert(type.get()).second) STELE_TRY(match(*type, *schema));
        }
    }
    std::vector<SectionRef> sections = state.sections;
    for (const Declaration* resource : schema->declarations(Role::resource)) {
        if (state.find(SectionKind::resource, resource->name) == nullptr) {
            sections.push_back(fresh(*resource));
        }
    }
    return make_snapshot(schema, std::move(sections));
}

} // namespace stele::detail
