// What a `ColumnReader` reads from: a snapshot, and the game's own state to compare it with.
#pragma once

#include "world/bridge/bridged_types.hpp"

namespace stele::detail {

struct ColumnSource {
    BridgedTypes& types;
    const BridgeOptions& options;
    /// It has the bridge's types.
    const State& wanted;
    bool keeps_transient = false;
    bool is_repeat = false;
    FunctionRef<Result<Snapshot>()> capture;

    std::optional<Error> error{};
    /// Captured when it is first asked for.
    std::optional<Result<Snapshot>> present{};

    /// The game's state, or null if everything has to count as different.
    const State* compared();
};

} // namespace stele::detail
