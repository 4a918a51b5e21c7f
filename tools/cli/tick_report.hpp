// What the commands that go through a journal print about its ticks.
#pragma once

#include <stele/questions.hpp>
#include <stele/replay.hpp>

namespace cli {

template <class Items, class Convert>
stele::Value list_of(const Items& items, const Convert& convert) {
    std::vector<stele::Value> values;
    values.reserve(items.size());
    for (const auto& item : items) values.push_back(convert(item));
    return stele::Value::list(std::move(values));
}

stele::Value inputs_value(const std::vector<stele::RecordedInput>& inputs);
stele::Value changes_value(const stele::Diff& changes);
stele::Value unseen_value(const stele::Unseen& unseen);

std::string_view kind_of(const stele::TickInfo& tick);
/// A line about the ticks that the journal lacks just before this one, or nothing.
std::string gap_text(const stele::TickInfo& tick);
/// What lies between a replayed tick and the world that its changes are from.
std::string distance_text(const stele::TickInfo& tick);

/// As `stele::replay`. Returns how many ticks it passed over, since they have no stored world.
std::uint64_t replay_worlds(const stele::Journal& journal, stele::ReplayOptions options,
                            const std::function<void(const stele::ReplayedTick&)>& visit);

/// What a journal says of its ticks, apart from their worlds.
class TickNotes {
  public:
    explicit TickNotes(const stele::Journal& journal);

    [[nodiscard]] int status() const;
    [[nodiscard]] std::span<const stele::TickMark> marks() const {
        return marks_ ? *marks_ : std::span<const stele::TickMark>();
    }

    /// The marks, then the inputs.
    [[nodiscard]] std::string text(const stele::TickInfo& tick) const;
    [[nodiscard]] stele::Value value(const stele::TickInfo& tick) const;

  private:
    [[nodiscard]] std::span<const stele::TickMark> marks_of(const stele::TickInfo& tick) const;

    std::optional<std::vector<stele::TickMark>> marks_;
};

} // namespace cli
