/// @file
/// Serving the viewer from a web server, which sends ticks as the page needs them.
#pragma once

#include <stele/diff.hpp>
#include <stele/journal.hpp>

#include <variant>

namespace stele {

/// Settings for a `Viewer`.
struct ViewerOptions {
    /// The text at the top of the page, which is also its title in the browser.
    std::string title{};
    /// Text under the title.
    std::string note{};
    /// Selects the changes that are listed and the differences that count. The page always shows
    /// whole worlds.
    DiffFilter filter{};
    /// When two worlds are compared, matches their entities by these fields, as in `diff_by_key`.
    std::vector<std::string> keys{};
    /// For journals, the ticks to show. Ticks that the journals do not have are ignored.
    TickRange ticks{0, UINT64_MAX};
    /// Reports the progress of the search for the first difference between two journals.
    Progress progress{};
};

/// The back end of the viewer, as `stele serve` uses it. It knows nothing of HTTP: your server
/// sends `page` to the browser, and passes the page's requests to `answer`.
///
/// A viewer only reads its subjects. Several threads can use it at once.
class Viewer {
  public:
    /// Something to show: a snapshot, or a function that opens a journal with `read_only`. The
    /// function is called more than once, so that a long search does not delay the loading of
    /// ticks.
    using Subject = std::variant<Snapshot, std::function<Result<Journal>()>>;

    /// Opens a viewer on one subject, or on two subjects of the same kind to compare them.
    static Result<Viewer> open(const std::vector<Subject>& subjects,
                               const ViewerOptions& options = {});

    Viewer(Viewer&&) noexcept;
    Viewer& operator=(Viewer&&) noexcept;
    ~Viewer();

    /// Makes the open pages show different subjects. You need not call this when a journal only
    /// grows.
    Result<void> replace(const std::vector<Subject>& subjects, const ViewerOptions& options = {});
    /// Makes the open pages show this message until the next successful `replace`.
    void complain(std::string_view text);

    /// Returns the viewer's HTML. The page fetches `ask?q=QUESTION`, relative to its own address.
    [[nodiscard]] static std::string page();
    /// Returns the JSON that answers one of the page's questions. Any error is reported in the
    /// JSON.
    [[nodiscard]] std::string answer(std::string_view question);

  private:
    struct Shared;
    explicit Viewer(std::unique_ptr<Shared> shared);

    std::unique_ptr<Shared> shared_;
};

} // namespace stele
