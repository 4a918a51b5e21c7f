// A served journal, or two runs of a game side by side.
#include "journal/read/scan.hpp"
#include "view/journal/finding.hpp"
#include "view/journal/runs.hpp"
#include "view/journal/searches.hpp"
#include "view/journal/session.hpp"
#include "view/page.hpp"

#include <mutex>

namespace stele::detail {
namespace {

class JournalSession final : public ViewSession {
  public:
    JournalSession(std::span<const Journal> shown, std::vector<Journal> searched,
                   const ViewerOptions& options)
        : options_(options), runs_(shown, options.ticks), searched_(std::move(searched)) {}

    Result<void> start() {
        if (runs_.size() == 1) {
            STELE_TRY(extent_to_scan(runs_.journal(0).reader(), {0, UINT64_MAX}, options_.filter));
            return {};
        }
        return finding_.start(searched_, options_);
    }

    Result<Value> outline() override {
        const std::scoped_lock lock(showing_);
        STELE_TRY(runs_.refresh());
        std::string note = options_.note;
        std::vector<TickMark> marks;
        std::vector<Value> each_run;
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            STELE_TRY(add_marks(run, marks, note));
            notice_rewinds(run);
            each_run.push_back(ranges_text(runs_.ticks(run).ranges()));
        }
        std::vector<Value> gaps;
        for (const TickRange range : runs_.ticks().ranges()) {
            if (range.first != runs_.ticks().span().first) gaps.push_back(tick_text(range.first));
        }
        Value outline = basic_outline(runs_.size() == 1 ? "journal" : "runs", options_.title, note);
        outline.set("version", rewinds_)
            .set("ticks", ranges_text(runs_.ticks().ranges()))
            .set("gaps", Value::list(std::move(gaps)))
            .set("marks", marks_text(marks, runs_.ticks()));
        if (runs_.size() == 1) return outline;
        // If a search has the journals, the next outline catches up.
        if (const std::unique_lock idle(searching_, std::try_to_lock); idle) {
            const Extent both = runs_.ticks(0).within(runs_.ticks(1).ranges());
            finding_.catch_up(searched_, options_, both.span().end, rewinds_);
        }
        outline.set("runs", Value::list(std::move(each_run))).set("finding", finding_.text());
        if (const Mismatch* found = finding_.mismatch()) {
            outline.set("difference", tick_text(found->changes_at.value_or(found->tick)));
        }
        return outline;
    }

    Result<ServedFrame> frame(const Question& question) override {
        STELE_LET(const Tick wanted, question.number("tick"));
        STELE_TRY(check_tick_number(wanted));
        const std::scoped_lock lock(showing_);
        STELE_TRY(runs_.refresh());
        if (runs_.ticks().holds(wanted)) {
            Result<ServedFrame> direct = frame_of(wanted);
            if (direct || !is_unshowable(direct.error())) return direct;
        }
        STELE_LET(const std::optional<Error> obstacle, runs_.obstacle(wanted));
        if (!obstacle) return frame_of(wanted);
        STELE_LET(const std::optional<Tick> before, runs_.before(wanted));
        STELE_LET(const std::optional<Tick> after, runs_.after(wanted));
        if (!before && !after) return *obstacle;
        const std::string_view toward = question.text("toward");
        const bool later = !before || (after && toward != "earlier" &&
                                       (toward == "later" || *after - wanted < wanted - *before));
        STELE_LET(ServedFrame served, frame_of(later ? after.value_or(0) : *before));
        const ErrorCode code = obstacle->code();
        served.detour = Value::object({{"tick", tick_text(wanted)},
                                       {"why", code == ErrorCode::damaged      ? "damaged"
                                               : code == ErrorCode::not_stored ? "unstored"
                                                                               : "absent"},
                                       {"before", tick_text(before)},
                                       {"after", tick_text(after)}});
        return served;
    }

    Result<Value> search(const Question& question) override {
        const std::scoped_lock lock(searching_);
        return search_journals(searched_, options_, question);
    }

  private:
    /// Keeps them by tick, and each of them once.
    Result<void> add_marks(std::size_t run, std::vector<TickMark>& marks, std::string& note) {
        const Result<std::vector<TickMark>> own = runs_.journal(run).reader().marks();
        if (failed_with(own, ErrorCode::damaged)) {
            add_sentence(note, damaged_marks_note);
            return {};
        }
        STELE_TRY(own);
        const std::vector<TickMark> others = marks;
        for (const TickMark& mark : *own) {
            const auto same_tick = std::ranges::equal_range(others, mark.tick, {}, &TickMark::tick);
            if (std::ranges::find(same_tick, mark) == same_tick.end()) marks.push_back(mark);
        }
        std::ranges::stable_sort(marks, {}, &TickMark::tick);
        return {};
    }

    /// A rewind has taken the tick that was last, or given it another hash.
    void notice_rewinds(std::size_t run) {
        const Extent& ticks = runs_.ticks(run);
        const auto hash_at = [&](Tick tick) {
            const Result<TickInfo> info = runs_.journal(run).reader().info(tick);
            return info ? info->hash : 0;
        };
        std::optional<std::pair<Tick, std::uint64_t>>& last = last_ticks_.at(run);
        const bool trimmed = last && !ticks.empty() && last->first < ticks.span().first;
        if (last && !trimmed && hash_at(last->first) != last->second) ++rewinds_;
        last.reset();
        if (!ticks.empty()) last.emplace(ticks.span().end - 1, hash_at(ticks.span().end - 1));
    }

    Result<ServedFrame> frame_of(Tick tick) {
        return runs_.size() == 1 ? tick_of_one(tick) : tick_of_two(tick);
    }

    Result<ServedFrame> tick_of_one(Tick tick) {
        ShownJournal& journal = runs_.journal(0);
        // The earlier one is read first, since deltas only go forward.
        STELE_LET(const Extent all, journal.reader().extent());
        STELE_LET(const std::optional<ShownTick> before, journal.before(all, tick));
        STELE_LET(ShownTick shown, journal.read(tick));
        return ServedFrame{before ? before->world : shown.world, shown.world,
                           tick_frame(FrameWriter(), options_.filter, before, shown)};
    }

    Result<ServedFrame> tick_of_two(Tick tick) {
        FrameNotes notes{{"tick", tick_text(tick)}};
        std::vector<Snapshot> worlds;
        for (std::size_t run = 0; run < 2; ++run) {
            if (!runs_.ticks(run).holds(tick)) {
                notes.push_back({"onlyIn", 1 - run});
                continue;
            }
            STELE_LET(const ShownTick shown, runs_.journal(run).read(tick));
            worlds.push_back(shown.world);
            notes.push_back({run == 0 ? "oldInputs" : "inputs", inputs_text(shown.info.inputs)});
        }
        const Mismatch* found = finding_.mismatch();
        if (found != nullptr && found->at_checkpoint && found->changes_at == tick) {
            worlds = {found->changes.before(), found->changes.after()};
            notes.push_back({"checkpoint", printable(found->checkpoint)});
        }
        notes.push_back({"oldHash", to_hex(worlds.front().hash())});
        notes.push_back({"hash", to_hex(worlds.back().hash())});
        const Diff step = diff(worlds.front(), worlds.back());
        std::vector<Change> listed = step.changes();
        apply_filter(options_.filter, step.before(), step.after(), listed);
        return ServedFrame{step.before(), step.after(), FrameWriter().step(step, listed, notes)};
    }

    const ViewerOptions options_;

    std::mutex showing_;
    Runs runs_;
    Finding finding_;
    /// Of each run, with its hash, as the last outline had it.
    std::array<std::optional<std::pair<Tick, std::uint64_t>>, 2> last_ticks_;
    std::uint64_t rewinds_ = 0;

    std::mutex searching_;
    std::vector<Journal> searched_;
};

} // namespace

Result<std::shared_ptr<ViewSession>> show_journals(std::span<const OpenJournalFunction> journals,
                                                   const ViewerOptions& options) {
    if (!options.keys.empty()) return invalid("keys are for two worlds, and not for journals");
    std::array<std::vector<Journal>, 2> opened;
    for (std::vector<Journal>& all : opened) {
        for (const OpenJournalFunction& open : journals) {
            STELE_LET(Journal journal, open());
            all.push_back(std::move(journal));
        }
    }
    auto session = std::make_shared<JournalSession>(opened[0], std::move(opened[1]), options);
    STELE_TRY(session->start());
    return session;
}

} // namespace stele::detail
