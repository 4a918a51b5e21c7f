#include <stele/query.hpp>

#include "world/live_type.hpp"

namespace stele::detail {
namespace {

class Lock {
  public:
    explicit Lock(const WorldData& world) : locks_(world.locks) {
        locks_.fetch_add(1, std::memory_order_relaxed);
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { locks_.fetch_sub(1, std::memory_order_relaxed); }

  private:
    std::atomic<int>& locks_;
};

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
    const Lock lock(*world_);
    for (const TableData* table : aspect_->ordered) {
        const auto holds = [&](const Term& term) {
            return (term.type->columns[table->id] != nullptr) == term.wanted;
        };
        if (table->size != 0 && std::ranges::all_of(terms_, holds)) visit(*table);
    }
}

} // namespace stele::detail
