// A level of props, and a model of merging it that knows which prop is which.
//
// A prop has no name and no key. Its serial number is a field like any other to stele, and the
// model reads from it the true identity of the prop.
#pragma once

#include <stele/stele.hpp>

#include <set>

namespace histories {

struct Prop {
    int serial = 0;
    int x = 0;
    int y = 0;
    stele::Entity aim{};
};
STELE_FIELDS(Prop, serial, x, y, aim);
struct Near {};

stele::Schema level_schema();

/// One thing that can be edited. `other` is the target of a pair.
struct Fact {
    enum class Kind : std::uint8_t { alive, x, y, aim, near };
    int serial = 0;
    Kind kind = Kind::alive;
    int other = 0;
    friend auto operator<=>(const Fact&, const Fact&) = default;
};

/// The value of a fact on which a merge may go either way.
constexpr int in_dispute = -1;
/// A handle is the serial number of its prop. A fact that is left out is 0.
using Level = std::map<Fact, int>;

/// Throws if the world has a prop twice.
Level level_of(const stele::Snapshot& world);

struct ModelMerge {
    Level level;
    /// Both sides have edited one thing, in ways that cannot both stay.
    bool must_stop = false;
    /// Both sides have edited one thing.
    bool may_stop = false;
};

/// Without `prefer`, a fact that the sides have changed in two ways is left in dispute.
ModelMerge merge_levels(const Level& base, const Level& ours, const Level& theirs,
                        std::optional<stele::Side> prefer);

/// A line for each fact that is not as expected.
std::string differences(const Level& expected, const Level& found);

} // namespace histories
