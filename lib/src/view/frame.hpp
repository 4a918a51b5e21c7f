// A frame is one line of JSON that takes the page from one world to another: `Frame` in
// viewer/types.d.ts. A page in a file holds its frames, and a served one asks for them.
#pragma once

#include <stele/diff.hpp>
#include <stele/tick.hpp>

namespace stele::detail {

/// The members of a frame that say what it shows, such as its tick.
using FrameNotes = std::vector<Value::Member>;

/// Ticks are text, since not all of them fit a double.
inline Value tick_text(Tick tick) { return std::to_string(tick); }
Value tick_text(std::optional<Tick> tick);
Value ranges_text(std::span<const TickRange> ranges);

class FrameWriter {
  public:
    /// The worlds in its frames have only what `held` lets through.
    explicit FrameWriter(DiffFilter held = {}) : held_(std::move(held)) {}

    /// All the changes that can touch what it holds.
    [[nodiscard]] Diff compare(const Snapshot& before, const Snapshot& after) const;

    /// A frame that lists no changes. With no `before`, it starts from nothing.
    [[nodiscard]] std::string lead(const std::optional<Snapshot>& before, const Snapshot& after,
                                   const FrameNotes& notes = {}) const;
    /// One that lists `listed`, which are some of the changes of `step`. That is as `compare` gives
    /// it.
    [[nodiscard]] std::string step(const Diff& step, std::span<const Change> listed,
                                   const FrameNotes& notes) const;
    /// The frame that makes just these entities from nothing, to judge a world's size by.
    [[nodiscard]] std::string sample(const Snapshot& world, std::span<const Entity> some) const;

  private:
    DiffFilter held_;
};

} // namespace stele::detail
