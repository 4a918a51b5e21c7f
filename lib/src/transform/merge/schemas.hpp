// The schema of a merged world, and the three worlds as seen through it.
#pragma once

#include "transform/merge/values.hpp"

#include <tuple>

namespace stele::detail {

class MergedSchema {
  public:
    /// The worlds must have one version. They may be renumbered afterwards.
    static Result<MergedSchema> of(const Three<Snapshot>& worlds, const Limits& limits,
                                   ConflictLog& conflicts);

    [[nodiscard]] const Schema& schema() const { return schema_; }
    /// Whether the side's own declaration lost a conflict. Its changes to that type go with it.
    [[nodiscard]] bool overruled(Side side, const Declaration& type) const {
        return overruled_.contains({side, type.role, type.name});
    }

  private:
    Schema schema_;
    std::set<std::tuple<Side, Role, std::string>> overruled_;
};

// What a world has of a type of the merged schema. What does not fit is zero, and so is a new
// field until `NewFields` fills it in.

/// A component, or with a null entity a resource.
std::optional<Value> value_as(const Snapshot& world, const Declaration& type, Entity entity);
std::vector<Pair> pairs_as(const Snapshot& world, const Declaration& relation, Entity source);
std::vector<Value> unread_as(const Snapshot& world, const Declaration& reader);

} // namespace stele::detail
