#include "world/storage/match_cache.hpp"

namespace stele::detail {
namespace {

std::string aspect_text(const Aspect& aspect) {
    return aspect.name.empty() ? "the main aspect" : "aspect " + aspect.name;
}

std::string with_aspect(const LiveType& type) {
    return cat(type.name(), " (in ", aspect_text(aspect_of(type)), ")");
}

} // namespace

Match::Match(const Match& before, const LiveType& type, Need need, bool as_object)
    : before_(&before), type_(&type), need_(need), as_object_(as_object),
      members_only_(before.members_only_ || need == Need::with || need == Need::any_first),
      looked_up_(goes_by_row() ? &type : before.looked_up_) {
    inherit_aspect();
    if (!goes_by_row()) before.require_within(*aspect_, type, "without a Lookup, a query");
}

void Match::inherit_aspect() {
    aspect_ = before_->aspect_;
    anchor_ = before_->anchor_;
    if (goes_by_row()) return;
    if (aspect_ == nullptr) aspect_ = &aspect_of(*type_);
    if (anchor_ == nullptr) anchor_ = type_;
}

void Match::require_current() const {
    for (const Match* term = this; term->type_ != nullptr; term = term->before_) {
        if (term->outdated_) {
            misuse(cat("this query was made before a reload changed the layout of ",
                       term->type_->name(), "; make it again"));
        }
        if (term->goes_by_row()) continue;
        term->before_->require_within(*aspect_, *term->type_, "without a Lookup, a query");
    }
}

void Match::require_within(const Aspect& aspect, const LiveType& type,
                           std::string_view what) const {
    if (type.aspect == &aspect) return;
    misuse(cat(what, " stays within one aspect, but this one has ",
               anchor_ != nullptr ? with_aspect(*anchor_) : "all of " + aspect_text(aspect),
               " and ", with_aspect(type)));
}

bool Match::takes(FunctionRef<bool(const LiveType&)> has) const {
    bool any = false;
    for (const Match* term = this; term->type_ != nullptr; term = term->before_) {
        switch (term->need_) {
        case Need::with:
        case Need::without:
            if (has(*term->type_) != (term->need_ == Need::with)) return false;
            break;
        case Need::any_more: any = any || has(*term->type_); break;
        case Need::any_first:
            if (!std::exchange(any, false) && !has(*term->type_)) return false;
            break;
        default: break;
        }
    }
    return true;
}

bool Match::passes_lookups(FunctionRef<bool(const LiveType&)> has) const {
    for (const Match* term = this; term->looked_up_ != nullptr; term = term->before_) {
        if (term->need_ >= Need::looked_up &&
            has(*term->type_) != (term->need_ == Need::looked_up)) {
            return false;
        }
    }
    return true;
}

const LiveType* Match::rarest_type() const {
    const LiveType* rarest = nullptr;
    const auto count = [](const LiveType* type) { return type->columns.entries().size(); };
    for (const Match* term = this; term->type_ != nullptr; term = term->before_) {
        if (term->need_ != Need::with) continue;
        if (rarest == nullptr || count(term->type_) < count(rarest)) rarest = term->type_;
    }
    return rarest;
}

void Match::update_tables(const Aspect& aspect) const {
    const std::uint64_t seen = seen_.load(std::memory_order_relaxed);
    if (seen == aspect.version()) return;
    const auto takes_table = [&](const TableData* table) {
        const bool taken =
            takes([&](const LiveType& type) { return type.columns[table->id] != nullptr; });
        holds_[table->id] = taken;
        return taken;
    };
    const auto insert_if_taken = [&](const TableData* table) {
        if (!takes_table(table)) return;
        tables_.insert(std::ranges::upper_bound(tables_, table, table_before), table);
    };
    // Finding a table's place costs about as much as testing this many others.
    constexpr std::size_t cost = 16;
    const auto added = aspect.added_since(seen);
    const LiveType* rarest = rarest_type();
    // If memory runs out, the next call starts again.
    seen_.store(0, std::memory_order_relaxed);
    if (added && added->size() * cost < aspect.ordered.size()) {
        holds_.resize(aspect.id_end());
        std::ranges::for_each(*added, insert_if_taken);
    } else {
        tables_.clear();
        holds_.assign(aspect.id_end(), false);
        if (rarest != nullptr && rarest->columns.entries().size() * cost < aspect.ordered.size()) {
            for (const TypeColumns::Entry& entry : rarest->columns.entries()) {
                const LiveTable& table = aspect.table(entry.table);
                if (!table.inactive()) insert_if_taken(&table);
            }
        } else {
            std::ranges::copy_if(aspect.ordered, std::back_inserter(tables_), takes_table);
        }
    }
    seen_.store(aspect.version(), std::memory_order_release);
}

const Match& MatchCache::with_term(const Match& before, const LiveType& type, Need need,
                                   bool as_object) {
    const std::uint64_t mixed =
        (reinterpret_cast<std::uintptr_t>(&before) * 31 + reinterpret_cast<std::uintptr_t>(&type)) *
        std::uint64_t{0x9E37'79B9'7F4A'7C15};
    std::atomic<const Match*>& bucket = buckets_[mixed >> 56];
    const auto find = [&] {
        const Match* term = bucket.load(std::memory_order_acquire);
        while (term != nullptr &&
               (term->before_ != &before || term->type_ != &type || term->need_ != need ||
                term->as_object_ != as_object || term->outdated_)) {
            term = term->next_in_bucket_;
        }
        return term;
    };
    if (const Match* known = find()) return *known;
    const std::scoped_lock lock(mutex_);
    if (const Match* known = find()) return *known;
    Match& term = terms_.emplace_back(before, type, need, as_object);
    term.next_in_bucket_ = bucket.load(std::memory_order_relaxed);
    bucket.store(&term, std::memory_order_release);
    return term;
}

void MatchCache::refresh(std::span<const LiveType* const> changed_layouts) {
    for (Match& term : terms_) {
        term.seen_ = 0;
        term.inherit_aspect();
        if (term.as_object_ && std::ranges::count(changed_layouts, term.type_) != 0) {
            term.outdated_ = true;
        }
    }
}

MatchCache::Tables MatchCache::tables(const Match& match) {
    const Aspect& aspect = aspect_for(match);
    if (match.seen_.load(std::memory_order_acquire) != aspect.version()) {
        match.require_current();
        if (&aspect != &main_ && !match.members_only_) {
            misuse(cat("a query that requires no type is in the main aspect, so it needs a Lookup "
                       "for ",
                       with_aspect(*match.anchor_)));
        }
        const std::scoped_lock lock(mutex_);
        match.update_tables(aspect);
    }
    return {aspect, match.tables_, match.holds_};
}

} // namespace stele::detail
