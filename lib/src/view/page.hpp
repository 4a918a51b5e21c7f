// A page in a file is the viewer with compressed blocks inside it. The last block is the outline,
// and each of the others has lines of frames. Its first line makes a world from nothing, so that
// the page can start at any block.
#pragma once

#include "view/frame.hpp"

#include <stele/text.hpp>
#include <stele/view.hpp>

namespace stele::detail {

/// The notes of a frame that shows a world and nothing that led to it.
FrameNotes still_notes(const Snapshot& world);
/// Those of a frame that shows a diff.
FrameNotes diff_notes(const Diff& changes);
/// What every outline has.
Value basic_outline(std::string_view kind, std::string_view title, std::string_view note);

/// The bytes that `text` takes as a block.
Result<std::uint64_t> block_size(std::string_view text);

class PageFile {
  public:
    explicit PageFile(const ViewOptions& options) : max_bytes_(options.max_page_bytes) {}

    /// About what the frame that makes `world` from nothing would take: as a block, and as text.
    struct Size {
        std::uint64_t stored = 0;
        std::uint64_t text = 0;
    };
    static Result<Size> estimate(const FrameWriter& frames, const Snapshot& world);
    /// How much text a block may have before the next one starts, if its first line has this much.
    static std::uint64_t block_text_for(std::uint64_t first_line);

    /// Whether it has room for a block of this size, and a browser for its text.
    [[nodiscard]] bool can_take(Size size) const;
    [[nodiscard]] bool fits() const { return bytes() <= max_bytes_; }
    /// With the viewer, and without the block that is still open.
    [[nodiscard]] std::uint64_t bytes() const;
    /// `what` did not fit.
    [[nodiscard]] Error too_big(std::string_view what) const;

    /// Adds a frame that starts from `before`, which is the world of the last frame if there is
    /// one.
    Result<void> add(const FrameWriter& frames, const Snapshot& before, std::string_view frame);
    /// Adds the outline, after which `fits` is exact.
    Result<void> close(Value outline);
    [[nodiscard]] std::string html() const;

  private:
    Result<void> end_block();

    std::uint64_t max_bytes_;
    std::string blocks_;
    /// How many frames each block shows.
    std::vector<Value> counts_;
    std::string text_;
    std::uint64_t text_limit_ = 0;
    std::size_t count_ = 0;
};

} // namespace stele::detail
