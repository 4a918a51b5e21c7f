// Which tables each query matches.
//
// A query's terms are a path in a tree that only grows, so a query is one pointer, and one that is
// spelled out again finds its tables without allocating. Queries run on any thread; tables are made
// and freed only while none runs.
#pragma once

#include "world/storage/aspect_tables.hpp"

#include <stele/detail/filter.hpp>

#include <atomic>
#include <deque>
#include <mutex>

namespace stele::detail {

class Match {
  public:
    /// Every member of an aspect. With null, the first type decides the aspect.
    explicit Match(const Aspect* members) : aspect_(members), members_only_(members != nullptr) {}
    /// A `UsageError` when the type belongs to another aspect.
    Match(const Match& before, const LiveType& type, Need need, bool as_object);

    /// Whether rows of a table whose types are those that `has` says can match.
    [[nodiscard]] bool takes(FunctionRef<bool(const LiveType&)> has) const;
    template <class Visit> void each_type(const Visit& visit) const {
        for (const Match* term = this; term->type_ != nullptr; term = term->before_) {
            visit(term->type_);
        }
    }
    /// Null unless it has a term that goes by row.
    [[nodiscard]] const LiveType* looked_up() const { return looked_up_; }
    [[nodiscard]] bool passes_lookups(FunctionRef<bool(const LiveType&)> has) const;
    /// A `UsageError` that starts with `what` when the type is not in `aspect`.
    void require_within(const Aspect& aspect, const LiveType& type, std::string_view what) const;

  private:
    friend class MatchCache;

    /// Takes its aspect from the terms before it, or from its own type.
    void inherit_aspect();
    [[nodiscard]] bool goes_by_row() const { return need_ >= Need::looked_up; }
    /// A `UsageError` unless all of it is still right after the reloads since it was made.
    void require_current() const;
    /// The required type that the fewest tables have, or null.
    [[nodiscard]] const LiveType* rarest_type() const;
    void update_tables(const Aspect& aspect) const;

    const Match* before_ = nullptr;
    const LiveType* type_ = nullptr;
    Need need_ = Need::with;
    /// Whether the query hands the type out as a C++ type.
    bool as_object_ = false;
    /// If so, whether a reload has changed that type's layout. No new query gets such a term.
    bool outdated_ = false;
    const Aspect* aspect_ = nullptr;
    /// The type that decided the aspect, if one did.
    const LiveType* anchor_ = nullptr;
    /// Whether only members of the aspect can match.
    bool members_only_ = false;
    const LiveType* looked_up_ = nullptr;
    const Match* next_in_bucket_ = nullptr;

    /// The version of the aspect that `tables_` is for, or 0.
    mutable std::atomic<std::uint64_t> seen_ = 0;
    mutable std::vector<const TableData*> tables_;
    /// By table id.
    mutable std::vector<bool> holds_;
};

class MatchCache {
  public:
    struct Tables {
        const Aspect& aspect;
        /// In the order of their types' names; empty ones too.
        std::span<const TableData* const> ordered;
        const std::vector<bool>& by_id;
    };

    explicit MatchCache(const Aspect& main) : main_(main) {}

    [[nodiscard]] const Match& anything() const { return anything_; }
    const Match& members(const Aspect& aspect) {
        const std::scoped_lock lock(mutex_);
        return members_.try_emplace(&aspect, &aspect).first->second;
    }
    const Match& with_term(const Match& before, const LiveType& type, Need need, bool as_object);
    Tables tables(const Match& match);
    /// After a reload, which may move types to other aspects.
    void refresh(std::span<const LiveType* const> changed_layouts);
    [[nodiscard]] const Aspect& aspect_for(const Match& match) const {
        return match.aspect_ == nullptr ? main_ : *match.aspect_;
    }

  private:
    const Aspect& main_;
    Match anything_{nullptr};
    std::array<std::atomic<const Match*>, 256> buckets_{};
    std::mutex mutex_;
    std::deque<Match> terms_;
    std::map<const Aspect*, Match> members_;
};

} // namespace stele::detail
