// The viewer for a web server, which sends ticks as the page needs them. `stele serve` uses it.
#pragma once

#include <stele/diff.hpp>
#include <stele/journal.hpp>

#include <variant>

namespace stele {

struct ViewerOptions {
    /// Shown at the top of the page, and as its name in the browser.
    std::string title{};
    /// Shown under the title.
    std::string note{};
    /// The changes that are listed, and the differences that count. The worlds are always whole.
    DiffFilter filter{};
    /// For two worlds, as in `diff_by_key`.
    std::vector<std::string> keys{};
    /// Of journals. Only those that they hold count.
    TickRange ticks{0, UINT64_MAX};
    /// Of the search for the first difference between two journals.
    Progress progress{};
};

/// It only reads, and knows nothing of HTTP. Several threads can use it at once.
class Viewer {
  public:
    /// A world, or a function that opens a journal with `read_only`. That is called more than once,
    /// so that a long search does not hold up the ticks.
    using Subject = std::variant<Snapshot, std::function<Result<Journal>()>>;

    /// One subject, or two of the same kind to compare.
    static Result<Viewer> open(const std::vector<Subject>& subjects,
                               const ViewerOptions& options = {});

    Viewer(Viewer&&) noexcept;
    Viewer& operator=(Viewer&&) noexcept;
    ~Viewer();

    /// Has the open pages show these instead. A journal that only grows needs no call.
    Result<void> replace(const std::vector<Subject>& subjects, const ViewerOptions& options = {});
    /// Has the pages show this text until the next `replace` that succeeds.
    void complain(std::string_view text);

    /// HTML that fetches `ask?q=QUESTION`, relative to its own address.
    [[nodiscard]] static std::string page();
    /// JSON for the page, which holds the error if there is one.
    [[nodiscard]] std::string answer(std::string_view question);

  private:
    struct Shared;
    explicit Viewer(std::unique_ptr<Shared> shared);

    std::unique_ptr<Shared> shared_;
};

} // namespace stele
