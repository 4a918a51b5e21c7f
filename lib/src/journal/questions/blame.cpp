// Deltas only go forward. So it takes the recording in pieces, from the last to the first, and
// reads each piece forward. A field is settled by the last change in the first piece that has one.
#include "journal/questions/fields.hpp"
#include "journal/questions/survey.hpp"

namespace stele {

using namespace detail;

namespace {

/// Most fields changed only just now, so the first piece is this short.
constexpr std::uint64_t first_piece_ticks = 8;

/// The checkpoints, and then the tick's end. One that has only a hash gets the world of that hash,
/// if the tick has it.
std::vector<Checkpoint> stations(const Snapshot& start, std::vector<Checkpoint> checkpoints,
                                 const Snapshot& end) {
    checkpoints.push_back({"", end.hash(), end});
    for (Checkpoint& checkpoint : checkpoints) {
        if (checkpoint.world) continue;
        if (checkpoint.hash == start.hash()) checkpoint.world = start;
        if (checkpoint.hash == end.hash()) checkpoint.world = end;
    }
    return checkpoints;
}

/// None if the field changed where several systems ran with no world kept between them.
std::vector<SystemWrite> writes_to(const BlamedField& field, Entity entity, Snapshot known,
                                   std::span<const Checkpoint> checkpoints) {
    std::vector<SystemWrite> writes;
    if (checkpoints.size() == 1) return writes;
    DiffFilter filter{.entities = {entity}};
    if (!field.type.empty()) filter.only = {field.type};
    std::uint64_t hash = known.hash();
    // The systems that have changed anything since `known`.
    std::vector<std::string_view> suspects;
    for (const Checkpoint& checkpoint : checkpoints) {
        if (std::exchange(hash, checkpoint.hash) != checkpoint.hash) {
            suspects.push_back(checkpoint.label);
        }
        if (!checkpoint.world) continue;
        if (auto change = change_to(field, entity, diff(known, *checkpoint.world, filter))) {
            if (suspects.size() != 1) return {};
            writes.push_back(
                {std::string(suspects[0]), std::move(change->before), std::move(change->after)});
        }
        known = *checkpoint.world;
        suspects.clear();
    }
    return writes;
}

class Blamer {
  public:
    Blamer(Survey& survey, Tick tick, Entity entity, const BlameOptions& options)
        : survey_(survey), options_(options), found_{tick, entity, {}, {}, tick, false, {}} {}

    Result<Blame> run() && {
        const TickRange ticks{
            options_.ticks.first,
            std::min(options_.ticks.end, std::min(found_.tick, end_of_ticks) + 1)};
        STELE_LET(found_.world, survey_.at(found_.tick));
        STELE_TRY(survey_.start(ticks, options_.progress));
        STELE_TRY(survey_.reader().file().named(choose_fields()));
        STELE_TRY(search(ticks));
        STELE_TRY(find_systems());
        found_.from_start = found_.earliest == survey_.held().span().first;
        Tick oldest = ticks.end;
        for (const BlamedField& field : found_.fields) {
            oldest = std::min(oldest, field.cause ? field.cause->since : first_);
        }
        found_.unseen = survey_.finish({oldest, ticks.end});
        if (is_dead() && !found_.fields[0].cause) {
            return in_file(survey_.reader().file().path,
                           not_alive(", nor at any before it that was read"));
        }
        return std::move(found_);
    }

  private:
    [[nodiscard]] bool is_dead() const {
        return found_.entity && !found_.world.alive(found_.entity);
    }

    [[nodiscard]] Error not_alive(std::string_view more) const {
        return {ErrorCode::not_found,
                cat(found_.entity, " is not alive at tick ", found_.tick, more)};
    }

    Result<void> choose_fields() {
        const DiffFilter filter{.only = options_.only, .entities = {found_.entity}};
        STELE_TRY((filter.check)(found_.world.schema(), found_.world.schema()));
        found_.fields = fields_to_blame(found_.world, found_.entity, options_.only);
        for (BlamedField& field : found_.fields) open_.push_back({field, &field});
        return {};
    }

    Result<void> search(TickRange ticks) {
        const Extent& held = survey_.held();
        first_ = held.before(ticks.first).value_or(held.span().first);
        if (survey_.played() == nullptr) {
            const Result<StoredWorld> stored =
                find_stored_world(survey_.reader(), first_, Direction::backward);
            if (!failed_with(stored, ErrorCode::damaged)) STELE_TRY(stored);
            if (stored) first_ = stored->tick.value_or(first_);
        }
        std::uint64_t longest = first_piece_ticks;
        for (auto last = held.before(ticks.end); last && *last >= first_ && !open_.empty();) {
            STELE_LET(Tick start, survey_.chain_start(*last));
            start =
                std::max({start, first_, *last - std::min(*last, std::exchange(longest, *last))});
            STELE_TRY(search_piece({start, *last + 1}));
            last = held.before(start);
        }
        return {};
    }

    Result<void> search_piece(TickRange ticks) {
        filter_ = {.ignore_layout = true, .entities = {found_.entity}};
        for (const OpenField& open : open_) {
            const std::string& type = open.sought.type;
            if (!type.empty() && (filter_.only.empty() || filter_.only.back() != type)) {
                filter_.only.push_back(type);
            }
        }
        std::optional<WorldAt> first;
        std::optional<WorldAt> last;
        STELE_TRY(survey_.each_world(ticks, [&](const WorldAt& now) -> Result<bool> {
            last ? compare(*last, now) : (void)first.emplace(now);
            last = now;
            return true;
        }));
        if (!first) return {};
        if (later_) compare(*last, *later_);
        found_.earliest = first->tick;
        later_ = std::move(first);
        std::erase_if(open_, [](const OpenField& open) { return open.answer->cause.has_value(); });
        return {};
    }

    void compare(const WorldAt& before, const WorldAt& after) {
        const Diff changes = diff(before.world, after.world, filter_);
        for (const auto& [sought, answer] : open_) {
            std::optional<Change> change = change_to(sought, found_.entity, changes);
            if (!change) continue;
            answer->target = change->target;
            answer->cause = {after.tick, before.tick, change->op, std::move(change->before),
                             std::move(change->after)};
        }
    }

    Result<void> find_systems() {
        std::map<Tick, std::vector<BlamedField*>> by_tick;
        for (BlamedField& field : found_.fields) {
            if (field.cause && field.cause->since + 1 == field.cause->tick) {
                by_tick[field.cause->tick].push_back(&field);
            }
        }
        for (const auto& [tick, fields] : by_tick) STELE_TRY(stale_if_gone(explain(tick, fields)));
        return {};
    }

    Result<void> explain(Tick tick, std::span<BlamedField* const> fields) {
        JournalReader& reader = survey_.reader();
        STELE_LET(const Snapshot start, survey_.at(tick - 1));
        STELE_LET(const Snapshot end, survey_.at(tick));
        STELE_LET(const RecordedTick recorded, read_recorded(reader, tick));
        STELE_LET(std::vector<Checkpoint> checkpoints, reader.checkpoints(tick));
        const auto has_world = [](const Checkpoint& one) { return one.world.has_value(); };
        const bool complete = !checkpoints.empty() && std::ranges::all_of(checkpoints, has_world);
        if (PlayedTicks* game = survey_.played(); game != nullptr && !complete) {
            STELE_LET(PlayedTicks::Played played, game->play(recorded, Checkpoints::worlds));
            checkpoints = std::move(played.checkpoints);
        }
        checkpoints = stations(start, std::move(checkpoints), end);
        for (BlamedField* field : fields) {
            field->cause->inputs = recorded.info.inputs;
            if (field->cause->op == Change::Op::schema) continue;
            field->cause->writes = writes_to(*field, found_.entity, start, checkpoints);
        }
        return {};
    }

    /// A field that no piece has settled yet.
    struct OpenField {
        /// As it was chosen. The answer gains the target of a pair that has gone.
        BlamedField sought;
        BlamedField* answer = nullptr;
    };

    Survey& survey_;
    const BlameOptions& options_;
    Blame found_;
    std::vector<OpenField> open_;
    DiffFilter filter_;
    /// The earliest tick that may be read.
    Tick first_ = 0;
    /// The first world of the pieces so far.
    std::optional<WorldAt> later_;
};

} // namespace

Result<Blame> blame(const Journal& journal, Tick tick, Entity entity, const BlameOptions& options) {
    Survey survey(journal);
    return Blamer(survey, tick, entity, options).run();
}

Result<Blame> detail::blame(const Journal& journal, const Game& game, Tick tick, Entity entity,
                            const BlameOptions& options) {
    Survey survey(journal);
    survey.play_with(game);
    return Blamer(survey, tick, entity, options).run();
}

} // namespace stele
