#include "view/journal/finding.hpp"

#include "base/support.hpp"
#include "base/text.hpp"

namespace stele::detail {

Result<void> Finding::start(std::span<const Journal> runs, const ViewerOptions& options) {
    Result<void> compared = compare(runs, {options.ticks, options.filter, options.progress});
    if (!failed_with(compared, ErrorCode::damaged)) return compared;
    STELE_LET(const TickRange first, runs[0].ticks());
    STELE_LET(const TickRange second, runs[1].ticks());
    end_ = std::min(first.end, second.end);
    return {};
}

void Finding::catch_up(std::span<const Journal> runs, const ViewerOptions& options, Tick end,
                       std::uint64_t rewinds) {
    if (std::exchange(rewinds_, rewinds) != rewinds) {
        comparison_ = {};
    } else if (comparison_.mismatch || end <= end_) {
        return;
    }
    // From the last tick that agreed, so that a difference just after it is known to be the first.
    const Tick first =
        comparison_.compared.empty() ? options.ticks.first : comparison_.compared.back().end - 1;
    (void)compare(runs, {{first, end}, options.filter});
    end_ = end;
}

Result<void> Finding::compare(std::span<const Journal> runs, const ReplayOptions& options) {
    Result<Comparison> later = diverge(runs[0], runs[1], options);
    failure_ = later.has_value() ? "" : printable(later.error().message());
    STELE_TRY(later);
    std::vector<TickRange> compared = std::move(comparison_.compared);
    for (const TickRange range : later->compared) {
        if (compared.empty() || compared.back().end < range.first) compared.push_back(range);
        compared.back().end = range.end;
    }
    end_ = compared.back().end;
    later->compared = std::move(compared);
    if (comparison_.doubt) later->doubt = comparison_.doubt;
    if (comparison_.inputs) later->inputs = comparison_.inputs;
    comparison_ = std::move(*later);
    return {};
}

std::string Finding::text() const {
    if (!failure_.empty()) return failure_;
    std::string text;
    if (const std::optional<Mismatch>& found = comparison_.mismatch) {
        text = cat("The runs first differ at tick ", found->tick,
                   found->checkpoint.empty() ? "" : cat(", after ", quote(found->checkpoint)),
                   found->may_be_earlier ? ", but nothing before it is known to agree." : ".");
    } else {
        text = cat(comparison_.doubt ? "No difference is certain in " : "The runs agree in ",
                   cut_short(to_string(comparison_.compared), 200), ".");
    }
    if (comparison_.inputs) {
        text += cat(" Their inputs differ at tick ", comparison_.inputs->tick, ".");
    }
    if (comparison_.healed) text += cat(" They agree again at tick ", *comparison_.healed, ".");
    if (comparison_.doubt) {
        text += cat(" Tick ", comparison_.doubt->tick, " cannot be judged by its hashes alone.");
    }
    return text;
}

} // namespace stele::detail
