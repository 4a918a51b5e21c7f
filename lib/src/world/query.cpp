#include <stele/query.hpp>

#include "world/core.hpp"

namespace stele::detail {
namespace {

std::string with_aspect(const TypeData& type) {
    const Declaration& declared = *static_cast<const LiveType&>(type).declared;
    const std::string& aspect = declared.options.aspect;
    return cat(declared.name, " (in ", aspect.empty() ? "the main aspect" : "aspect " + aspect,
               ")");
}

} // namespace

void Filter::add(const TypeData& type, bool wanted) {
    if (!terms_.empty() && type.aspect != aspect_) {
        misuse(cat("a query stays within one aspect, but this one has ", with_aspect(term(0)),
                   " and ", with_aspect(type)));
    }
    aspect_ = type.aspect;
    terms_.push_back({&type, wanted});
}

void Filter::each_table(FunctionRef<void(const TableData&)> visit) const {
    if (aspect_ != world_->main && std::ranges::none_of(terms_, &Term::wanted)) {
        misuse(cat("a query that asks for no type is in the main aspect, so it cannot leave out ",
                   with_aspect(term(0))));
    }
    const Lock lock(*world_);
    for (const TableData* table : aspect_->ordered) {
        const auto holds = [&](const Term& term) {
            return (term.type->columns[table->id] != nullptr) == term.wanted;
        };
        if (table->size != 0 && std::ranges::all_of(terms_, holds)) visit(*table);
    }
}

} // namespace stele::detail
