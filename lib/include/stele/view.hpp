/// @file
/// Writing a world, a diff or a journal as one HTML page that needs no network. docs/viewer.md
/// describes the page.
#pragma once

#include <stele/diff.hpp>
#include <stele/tick.hpp>

namespace stele {

class Journal;

/// Settings for `to_html`.
struct ViewOptions {
    /// The text at the top of the page, which is also its title in the browser.
    std::string title{};
    /// Text under the title, for anything that a reader should know, such as a diff's filter.
    std::string note{};
    /// A larger page fails with `ErrorCode::limit`. The size of a large page is estimated from
    /// samples, before the work of making it.
    std::uint64_t max_page_bytes = std::uint64_t{64} << 20;
    /// For a journal, the ticks to include. Ticks that the journal does not have are ignored.
    TickRange ticks{0, UINT64_MAX};
    /// Reports progress through a journal.
    Progress progress{};
    /// For a world or a journal, the page includes only the entities, types and fields that pass
    /// this filter. It also includes the entities' names.
    DiffFilter filter{};
    /// For a journal, the page includes only one tick in this many, plus the marked ticks and the
    /// last tick.
    std::uint64_t every = 1;
    /// Called for each part of a journal that is left out because it is damaged. The page reports
    /// the damage too.
    std::function<void(const Error&)> on_damage{};
};

/// Makes a self-contained viewer page for one world.
Result<std::string> to_html(const Snapshot& snapshot, const ViewOptions& options = {});
/// Makes a viewer page for a diff. The page holds both worlds completely, but lists and highlights
/// only the changes that passed the diff's filter.
Result<std::string> to_html(const Diff& changes, const ViewOptions& options = {});
/// Makes a viewer page for a journal. For an input journal, the page has only the ticks with a
/// stored world. If the page would be too large, the error says which ticks would fit.
Result<std::string> to_html(const Journal& journal, const ViewOptions& options = {});

} // namespace stele
