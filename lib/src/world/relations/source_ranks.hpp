// Finding the source at a given place in a target's linked list.
//
// A list is walked from its nearer end until its walks have cost about as much as ranking it would.
// From then on it has a `RankedList`, which must be told of every change to it.
#pragma once

#include "world/relations/pair_index.hpp"
#include "world/relations/ranked_list.hpp"

#include <stele/detail/function_ref.hpp>
#include <stele/detail/pair_storage.hpp>

#include <optional>
#include <unordered_map>

namespace stele::detail {

/// Sources and targets are slot indices, and 0 is the end of a list.
class SourceRanks {
  public:
    /// Gives the source after or before one.
    using Step = FunctionRef<std::uint32_t(std::uint32_t source, bool forward)>;

    /// The source with `rank` others before it.
    std::uint32_t at(std::uint32_t target, const SourceList& list, std::size_t rank, Step step);

    STELE_DETAIL_INLINE void attach(std::uint32_t target, std::uint32_t source,
                                    std::uint32_t next) {
        if (!lists_.empty()) [[unlikely]] {
            note_attached(target, source, next);
        }
    }
    STELE_DETAIL_INLINE void detach(std::uint32_t target, std::uint32_t source) {
        if (!lists_.empty()) [[unlikely]] {
            note_detached(target, source);
        }
    }
    /// For lists that change in other ways.
    void forget(std::uint32_t target) {
        if (!lists_.empty()) lists_.erase(target);
    }
    void forget_all() { lists_.clear(); }

  private:
    struct List {
        std::size_t size = 0;
        std::size_t walked = 0;
        /// Of ids, which stand for sources and are used again.
        std::optional<RankedList> order{};
        /// By id, with generation 0.
        std::vector<Entity> sources{};
        std::vector<std::uint32_t> cells{};
        std::vector<std::uint32_t> free_ids{};

        [[nodiscard]] PairIndex index() { return {cells, sources.data()}; }
        [[nodiscard]] std::uint32_t id_of(std::uint32_t source) {
            return index().find({source, 0}) - 1;
        }
        std::uint32_t give_id(std::uint32_t source);
    };

    void note_attached(std::uint32_t target, std::uint32_t source, std::uint32_t next);
    void note_detached(std::uint32_t target, std::uint32_t source);

    /// By target. Only those that have had a long walk.
    std::unordered_map<std::uint32_t, List> lists_;
};

} // namespace stele::detail
