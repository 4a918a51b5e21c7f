// Which entities of a base and its two sides are the same, as far as their origins tell.
//
// Nearly all have one id and one origin in all three, and are passed over range by range. Each of
// the others is a member of a group, which has at most one member from each world.
#pragma once

#include "snapshot/index/origins.hpp"
#include "transform/merge/conflict_log.hpp"

#include <deque>

namespace stele::detail {

struct MatchMember;
/// Null for a world that does not know the entity.
using MatchGroup = Three<MatchMember*>;
/// One of the three worlds.
using InWorld = MatchMember* MatchGroup::*;

constexpr InWorld in_side(Side side) {
    return side == Side::ours ? &MatchGroup::ours : &MatchGroup::theirs;
}

struct MatchMember {
    Entity id;
    /// The world has only its origin left.
    bool despawned = false;
    OriginList origins{};
    MatchGroup* group = nullptr;

    /// Whether another file can have it under an origin that this one does not list.
    [[nodiscard]] bool was_found() const { return !std::ranges::all_of(origins, &Origin::spawned); }
};

inline bool lives(const MatchMember* member) { return member != nullptr && !member->despawned; }

/// An entity of the base that has no origin in common with a side, and those of the side that it
/// may be.
struct OpenMatch {
    MatchMember* base;
    std::vector<MatchMember*> candidates;
    /// There is one, and it is the same entity if the side descends from the base.
    bool sure = false;
    /// The one that it is if it is none of the candidates.
    MatchMember* otherwise = nullptr;
};

/// Complete origins, in which an entity whose origin the base has erased also has the one
/// that it would have had without it.
Three<OriginsRef> origins_to_match(const Three<Snapshot>& worlds);

class Matching : NonCopyable {
  public:
    /// Groups those that have an origin in common. Unless `all` is set, those that were found under
    /// one id in all three worlds, and never contested, count as the same and are left out.
    /// Origins are `traced` if they come from a history, in which all count as spawned.
    Matching(const Three<OriginsRef>& origins, bool all, bool traced = false);

    [[nodiscard]] const std::deque<MatchGroup>& groups() const { return groups_; }
    /// Null if the entity is dead or was left out.
    [[nodiscard]] MatchMember* find(InWorld world, Entity id) const;

    static bool can_join(const MatchMember& one, const MatchMember& other);
    /// Unless their groups have members of the same world.
    static void join(MatchMember& one, MatchMember& other);

    [[nodiscard]] std::vector<OpenMatch> open_matches(Side side) const;
    /// Each entity of the base in whose place the side has one that was spawned with the same id.
    [[nodiscard]] std::vector<OpenMatch> replaced(Side side) const;
    /// Whether the side has any entity of the base.
    [[nodiscard]] bool shares_origins(Side side) const;
    /// Whether earlier versions of the worlds could show more, or correct what ids suggest.
    [[nodiscard]] bool needs_history(FunctionRef<bool(Side, Entity)> is_touched) const;

  private:
    void add_members(InWorld world, const Origins& origins, std::uint32_t slot,
                     const OriginRange* range);
    void join_by_origin();

    Three<OriginsRef> origins_;
    /// Whether a file knows any of its entities as spawned.
    Three<bool> has_spawns_;
    std::deque<MatchMember> members_;
    std::deque<MatchGroup> groups_;
    /// The members of each world, by slot.
    Three<std::vector<MatchMember*>> of_world_;
    /// Of those in which all three worlds have one id: where a side's stamp is not that of the
    /// base, and whether it is anywhere.
    Three<OriginRanges> by_id_;
    Three<bool> shares_origins_{};
};

/// Renumbers the worlds so that each group has one id, which is that of ours if it lives there.
Result<void> unify_ids(Three<Snapshot>& worlds, const Matching& matching, ConflictLog& conflicts);

} // namespace stele::detail
