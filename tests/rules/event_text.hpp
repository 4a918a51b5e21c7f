#pragma once

#include <stele/stele.hpp>

namespace test {

/// As in `1v0>2v0 replaced`, with the word that files use.
inline std::string event_text(const stele::PairEvent& event) {
    constexpr std::array kinds{"added", "changed", "removed"};
    constexpr std::array causes{"removed", "replaced", "source_despawned", "target_despawned"};
    return to_string(event.source) + '>' + to_string(event.target) + ' ' +
           (event.kind == stele::PairEvent::Kind::removed
                ? causes.at(static_cast<std::size_t>(event.cause))
                : kinds.at(static_cast<std::size_t>(event.kind)));
}

} // namespace test
