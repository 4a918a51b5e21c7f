// Worlds, diffs and journals as one HTML page that needs no network. See docs/viewer.md.
#pragma once

#include <stele/diff.hpp>
#include <stele/tick.hpp>

namespace stele {

class Journal;

struct ViewOptions {
    /// Shown at the top of the page, and as its name in the browser.
    std::string title{};
    /// Shown under the title: what a reader should know, such as the filter of a diff.
    std::string note{};
    /// A page that would be bigger is `ErrorCode::limit`. A large one is judged by samples, before
    /// the work of making it.
    std::uint64_t max_page_bytes = std::uint64_t{64} << 20;
    /// Of a journal. Only those that it holds count.
    TickRange ticks{0, UINT64_MAX};
    /// Of a journal.
    Progress progress{};
    /// Of a world or a journal: the page holds only the entities, types and fields that pass, and
    /// the entities' names.
    DiffFilter filter{};
    /// Of a journal: the page holds one tick in this many, those that have marks, and the last.
    std::uint64_t every = 1;
    /// Told of each part of a journal that is left out because it is damaged. The page says so too.
    std::function<void(const Error&)> on_damage{};
};

Result<std::string> to_html(const Snapshot& snapshot, const ViewOptions& options = {});
/// Both worlds whole. Only the changes that passed the diff's filter are listed and marked.
Result<std::string> to_html(const Diff& changes, const ViewOptions& options = {});
/// If the page would be too big, the error says which ticks fit. Of an input journal it has the
/// ticks that have a stored world.
Result<std::string> to_html(const Journal& journal, const ViewOptions& options = {});

} // namespace stele
