// A journal's ticks as a page in a file.
#include <stele/view.hpp>

#include "base/attempt.hpp"
#include "journal/read/scan.hpp"
#include "view/journal/shown_journal.hpp"
#include "view/page.hpp"

#include <algorithm>
#include <numeric>

namespace stele {
namespace detail {
namespace {

class JournalPage {
  public:
    JournalPage(const Journal& journal, const ViewOptions& options)
        : options_(options), journal_(journal, Player::Keep::last), frames_(options.filter),
          page_(options), note_(options.note) {}

    Result<std::string> make() {
        STELE_TRY(choose_ticks());
        STELE_TRY(check_size());
        STELE_TRY(add_ticks());
        Value outline = basic_outline("journal", options_.title, note_);
        outline.set("ticks", ranges_text(shown_.ranges()))
            .set("gaps", Value::list(std::move(gaps_)))
            .set("marks", marks_text(marks_, shown_))
            .set("activity", Value::list(std::move(activity_)))
            .set("holes", shown_.count() != chosen_.span().size())
            .set("partial", !options_.filter.entities.empty());
        STELE_TRY(page_.close(std::move(outline)));
        if (!page_.fits()) return too_many(chosen_.count(), page_.bytes());
        return page_.html();
    }

  private:
    Result<void> choose_ticks() {
        STELE_LET(all_, extent_to_scan(journal_.reader(), {0, UINT64_MAX}, options_.filter));
        chosen_ = all_.within(options_.ticks);
        if (chosen_.empty() && !all_.empty()) {
            return Error(ErrorCode::not_found,
                         cat("the journal has none of the ticks asked for; it has ",
                             to_string(all_.ranges())));
        }
        Result<std::vector<TickMark>> marks = journal_.reader().marks();
        if (!failed_with(marks, ErrorCode::damaged)) {
            STELE_LET(marks_, std::move(marks));
        } else {
            add_sentence(note_, damaged_marks_note);
            if (options_.on_damage) options_.on_damage(marks.error());
        }
        return {};
    }

    /// The tick that is due after this one, if it can be shown.
    [[nodiscard]] Tick due_after(Tick tick) const {
        const Tick past = (tick - chosen_.span().first) % options_.every;
        const Tick left = chosen_.span().end - 1 - tick;
        Tick due = tick + std::max<Tick>(1, std::min(options_.every - past, left));
        const auto mark = std::ranges::upper_bound(marks_, tick, {}, &TickMark::tick);
        if (mark != marks_.end()) due = std::min(due, mark->tick);
        return due;
    }

    /// The tick that has this many before it in `chosen_`.
    [[nodiscard]] Tick chosen_at(std::uint64_t index) const {
        for (const TickRange range : chosen_.ranges()) {
            if (index < range.size()) return range.first + index;
            index -= range.size();
        }
        return chosen_.span().end;
    }

    /// The first `done` of the chosen ticks make a page of `bytes`.
    [[nodiscard]] Error too_many(std::uint64_t done, std::uint64_t bytes) const {
        const auto empty = static_cast<double>(PageFile(options_).bytes() + first_world_.stored);
        const double each =
            std::max(1.0, static_cast<double>(bytes) - empty) / static_cast<double>(done);
        const double needed = empty + each * static_cast<double>(chosen_.count());
        // A tenth is left for the ticks that are bigger than those that were seen.
        const double room = 0.9 * (static_cast<double>(options_.max_page_bytes) - empty);
        const auto fitting = std::min(static_cast<std::uint64_t>(std::max(1.0, room / each)), done);
        return page_.too_big(cat(
            "all ", chosen_.count(), " ticks, which take about ",
            static_cast<std::uint64_t>(needed / (1 << 20)) + 1, " MiB, but only the first ",
            fitting, " or so: ", to_string(TickRange{chosen_.span().first, chosen_at(fitting)})));
    }

    /// What each chosen tick adds to the page, by the frames just after `tick`. Counts the text
    /// that it makes in `work`.
    Result<double> sample_cost(Tick tick, std::uint64_t& work) {
        STELE_LET(auto before, journal_.from(chosen_, due_after(tick)));
        if (!before) return 0.0;
        const Tick first = before->info.tick;
        // Small frames are taken together, since they compress by what they have in common.
        const std::uint64_t most_frames = options_.every == 1 ? 48 : 4;
        std::string text;
        for (std::uint64_t count = 0; count < most_frames && text.size() < 32768; ++count) {
            STELE_LET(auto after, journal_.from(chosen_, due_after(before->info.tick)));
            if (!after) break;
            text += tick_frame(frames_, options_.filter, before, *after);
            before = std::move(after);
        }
        if (text.empty()) return 0.0;
        work += text.size();
        STELE_LET(const std::uint64_t stored, block_size(text));
        const double blocks = static_cast<double>(text.size()) /
                              static_cast<double>(PageFile::block_text_for(first_world_.text));
        const Tick spanned = chosen_.within(TickRange{first, before->info.tick}).count();
        return (static_cast<double>(stored) + blocks * static_cast<double>(first_world_.stored)) /
               static_cast<double>(spanned);
    }

    /// Refuses by samples what would take long to make and then not fit.
    Result<void> check_size() {
        STELE_LET(const auto first, journal_.from(chosen_, 0));
        if (!first) return {};
        STELE_LET(first_world_, PageFile::estimate(frames_, first->world));
        if (!page_.can_take(first_world_)) {
            return page_.too_big(
                cat("even tick ", first->info.tick, ", of ", first->world.size(), " entities"));
        }
        constexpr std::uint64_t samples = 16;
        constexpr std::uint64_t most_work = 12 << 20;
        if (chosen_.count() / options_.every < 2 * samples) return {};
        std::vector<double> costs;
        for (std::uint64_t i = 0, work = 0; i < samples && (i < 3 || work < most_work); ++i) {
            // In an order that covers the recording wherever it stops.
            const std::uint64_t part = (i * 7 + 8) % samples;
            const Tick tick = chosen_at(chosen_.count() / (2 * samples) * (2 * part + 1));
            STELE_LET(const double cost, sample_cost(tick, work));
            costs.push_back(cost);
        }
        // The greatest may be a rare tick, such as the loading of a level.
        std::ranges::sort(costs);
        costs.pop_back();
        const double each =
            std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(costs.size());
        const std::uint64_t bytes =
            page_.bytes() + first_world_.stored +
            static_cast<std::uint64_t>(std::min(1e18, each * static_cast<double>(chosen_.count())));
        if (bytes > options_.max_page_bytes) return too_many(chosen_.count(), bytes);
        return {};
    }

    Result<void> add_ticks() {
        if (chosen_.empty()) return {};
        bool after_damage = false;
        const auto passed = [&](const Damage& damage) {
            after_damage = true;
            add_sentence(note_, "Damaged ticks are left out.");
            if (options_.on_damage) options_.on_damage({ErrorCode::damaged, to_string(damage)});
        };
        std::optional<ShownTick> before;
        const Tick first = chosen_.span().first;
        if (Result<ShownTick> earlier = journal_.read(all_.before(first).value_or(end_of_ticks))) {
            before = std::move(*earlier);
        }
        for (Tick due = first;;) {
            STELE_LET(auto tick, stale_if_gone(journal_.from(chosen_, due, passed)));
            const Tick number = tick ? tick->info.tick : chosen_.span().end;
            if (!after_damage && !chosen_.within(TickRange{due, number}).empty()) {
                note_input_journal();
            }
            if (!tick) break;
            STELE_TRY(add_tick(before, *tick, std::exchange(after_damage, false)));
            due = due_after(number);
            before = std::move(tick);
        }
        // Its error says where the worlds are, or what is damaged.
        if (shown_.empty()) STELE_TRY(journal_.read(first));
        return {};
    }

    void note_input_journal() {
        add_sentence(
            note_, "Only the ticks that have a stored world are shown. For those between, have the "
                   "game write a full journal with stele::expand.");
    }

    Result<void> add_tick(const std::optional<ShownTick>& before, ShownTick& tick,
                          bool after_damage) {
        const Tick number = tick.info.tick;
        if (!shown_.empty()) {
            const TickRange between{shown_.span().end, number};
            tick.info.gap = between.size() - (after_damage ? 0 : all_.within(between).count());
            if (tick.info.gap != 0) gaps_.push_back(tick_text(number));
        }
        const std::string frame = tick_frame(frames_, options_.filter, before, tick);
        STELE_TRY(page_.add(frames_, before ? before->world : tick.world, frame));
        activity_.emplace_back(frame.size());
        shown_.add(number);
        const std::uint64_t done = chosen_.within(TickRange{0, number + 1}).count();
        if (!page_.fits()) return too_many(done, page_.bytes());
        if (options_.progress) options_.progress(done, chosen_.count());
        return {};
    }

    const ViewOptions& options_;
    ShownJournal journal_;
    FrameWriter frames_;
    PageFile page_;
    std::string note_;
    Extent all_;
    Extent chosen_;
    Extent shown_;
    std::vector<TickMark> marks_;
    PageFile::Size first_world_;
    /// The ticks that follow a gap.
    std::vector<Value> gaps_;
    /// The size of each frame.
    std::vector<Value> activity_;
};

} // namespace
} // namespace detail

Result<std::string> to_html(const Journal& journal, const ViewOptions& options) {
    if (options.every == 0) detail::misuse("ViewOptions::every must be at least 1");
    return detail::within_memory([&] { return detail::JournalPage(journal, options).make(); });
}

} // namespace stele
