// The conflicts that ask which entity is which, where the files do not say.
#pragma once

#include "transform/merge/matching.hpp"

#include <set>

namespace stele::detail {

/// Each function joins the members that its conflicts are decided to be the same. There is no
/// conflict where the answer would make no difference. The worlds have the ids of their files.
class IdentityConflicts {
  public:
    IdentityConflicts(const Three<Snapshot>& worlds, ConflictLog& conflicts)
        : worlds_(worlds), conflicts_(conflicts) {}

    /// Which of the candidates of `side` an entity of the base is.
    void ask_which(Side side, OpenMatch match);
    /// Whether spawns that look alike are one.
    void ask_if_one(MatchMember& ours, MatchMember& theirs);
    /// Whether the entities that a side has in the places of the base's are the same ones. Nothing
    /// if there is no need to ask.
    [[nodiscard]] std::optional<bool> ask_if_rebuilt(Side side,
                                                     const std::vector<OpenMatch>& replaced);

    /// Whether the side has changed, despawned or pointed at this entity of the base.
    bool is_touched(Side side, Entity entity);

  private:
    const Three<Snapshot>& worlds_;
    ConflictLog& conflicts_;
    Three<std::optional<std::set<Entity>>> touched_;
};

} // namespace stele::detail
