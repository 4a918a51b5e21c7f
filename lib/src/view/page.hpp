// A page is the viewer with a list of frames inside it: one for a world, two for a diff, and one
// for each tick of a journal. viewer/types.d.ts has their shape.
//
// Each frame has the edit that leads to its world from that of the frame before, or from nothing.
// Edits are made from the worlds themselves; a diff only says which entities to look at.
#pragma once

#include <stele/diff.hpp>
#include <stele/text.hpp>
#include <stele/view.hpp>

#include <map>

namespace stele::detail {

/// The HTML, CSS and JavaScript of viewer/, by file name. The build embeds them.
std::map<std::string, std::string> viewer_files();

/// A change as the page lists it: `Change` in viewer/types.d.ts. Long values are cut short, since
/// the page has both worlds.
Value change_row(const Change& change);

/// The note that gives a frame its hash.
inline Value::Member hash_note(const Snapshot& world) { return {"hash", to_hex(world.hash())}; }

class ViewerPage {
  public:
    ViewerPage(std::string_view kind, const ViewOptions& options);

    /// The world of the last frame.
    [[nodiscard]] const Snapshot& world() const { return world_; }

    /// Adds a frame for `step.after()`, which lists `listed` and has the members of `notes` too.
    /// `step` is unfiltered, and starts from `world()`. False once the page is too big.
    [[nodiscard]] bool add(const Diff& step, std::span<const Change> listed,
                           std::span<const Value::Member> notes);
    /// The same for the first frame, which lists nothing.
    [[nodiscard]] bool start(const Snapshot& world, std::span<const Value::Member> notes);

    /// Takes the place of the options' note, even after frames. It counts toward the size.
    void set_note(std::string_view note);

    [[nodiscard]] bool fits() const { return out_.size() + closing_.size() <= max_bytes_; }
    /// `what` did not fit.
    [[nodiscard]] Error too_big(std::string_view what) const;
    std::string finish() { return std::move(out_) + closing_; }

  private:
    bool add_frame(const Snapshot& world, std::span<const Entity> touched,
                   std::span<const Change> listed, std::span<const Value::Member> notes);
    void add_entity_edits(const Snapshot& world, std::span<const Entity> touched);
    void put(const Value& value);
    void put(std::string_view key, const Value& value);
    void separate();

    std::uint64_t max_bytes_;
    std::string out_;
    /// What follows the last frame.
    std::string closing_;
    /// Where the note's value is in `out_`.
    std::size_t note_at_ = 0;
    std::size_t note_size_ = 0;
    Snapshot world_;
    /// All of `world_` but its entities.
    Value globals_ = Value::object({});
};

} // namespace stele::detail
