// What `stele serve` shows, kept up to date with the files that it came from.
#pragma once

#include "serve_watch.hpp"

#include <stele/viewer.hpp>

#include <mutex>

namespace cli {

class ServedFiles {
  public:
    using Subjects = std::vector<stele::Viewer::Subject>;
    /// Marks and names mean other ticks and ids in another file.
    using OptionsFor = std::function<stele::ViewerOptions(const Subjects&)>;

    /// Each name is a WORLD or a whole journal.
    ServedFiles(const std::vector<std::string>& names, const stele::Limits& limits);

    /// As they are now.
    [[nodiscard]] Subjects read() const;
    /// Gives the viewer what has replaced them, or tells it why that cannot be read. Several
    /// threads can call it at once.
    void refresh(stele::Viewer& viewer, const OptionsFor& options_for);

  private:
    /// A file, or else the world that came through a pipe, which can be read only once.
    struct Input {
        std::string name;
        std::optional<WatchedFile> file{};
        std::optional<stele::Snapshot> world{};
    };

    [[nodiscard]] stele::Viewer::Subject subject_of(const Input& input) const;

    stele::Limits limits_;
    std::mutex mutex_;
    std::vector<Input> inputs_;
    bool unreadable_ = false;
};

} // namespace cli
