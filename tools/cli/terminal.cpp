#include "terminal.hpp"

#include "interrupts.hpp"
#include "native/system.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

namespace cli {
namespace {

/// Of the line that is showing.
std::size_t progress_width = 0;

} // namespace

stele::TextStyle text_style(const std::optional<std::string>& when) {
    if (when.value_or("auto") != "auto") return {.color = *when == "always"};
    const auto setting = [](const char* name) {
        const char* value = std::getenv(name);
        return std::string_view(value == nullptr ? "" : value);
    };
    // Git says so when it is the one that reads, on behalf of a pager.
    const bool watched = is_terminal(stdout) || !setting("GIT_PAGER_IN_USE").empty();
    return {.color = watched && setting("NO_COLOR").empty() && setting("TERM") != "dumb"};
}

stele::Progress progress_of(std::string work) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds pause(200);
    return [work = std::move(work), pause, shown = is_terminal(stderr),
            due = Clock::now() + pause](std::uint64_t done, std::uint64_t total) mutable {
        stop_if_interrupted();
        if (!shown) return;
        if (done >= total) return clear_progress();
        if (Clock::now() < due) return;
        due = Clock::now() + pause;
        const std::string line =
            fmt::format("{}: {} of {} ({:.0f}%)", work, done, total,
                        100 * static_cast<double>(done) / static_cast<double>(total));
        std::fflush(stdout);
        std::fputs(('\r' + line).c_str(), stderr);
        progress_width = line.size();
    };
}

void clear_progress() {
    if (progress_width == 0) return;
    std::fputs(('\r' + std::string(std::exchange(progress_width, 0), ' ') + '\r').c_str(), stderr);
}

void clear_progress_for_output() {
    if (progress_width != 0 && is_terminal(stdout)) clear_progress();
}

} // namespace cli
