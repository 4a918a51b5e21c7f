// Random recording and cutting against a map of ticks, with cursors moving all the while.
#include "journal/playback.hpp"
#include "support/random_play.hpp"

namespace test::playback::history_model {

struct Entry {
    Snapshot world;
    std::vector<stele::RecordedInput> inputs;
    std::vector<stele::Checkpoint> checkpoints;
};

struct History {
    std::map<Tick, Entry> ticks;
    /// In the order in which they were made.
    Marks marks;

    void keep(TickRange range) {
        std::erase_if(ticks, [&](const auto& entry) { return !range.contains(entry.first); });
        std::erase_if(marks, [&](const auto& mark) { return !range.contains(mark.tick); });
    }
    [[nodiscard]] Tick first() const { return ticks.empty() ? 0 : ticks.begin()->first; }
    [[nodiscard]] Tick end() const { return ticks.empty() ? 0 : ticks.rbegin()->first + 1; }
    [[nodiscard]] std::optional<Tick> beside(Tick tick, bool forward) const {
        const auto at = ticks.lower_bound(forward ? tick + 1 : tick);
        if (at == (forward ? ticks.end() : ticks.begin())) return std::nullopt;
        return (forward ? at : std::prev(at))->first;
    }

    void check_outline(const Journal& journal) const {
        Ranges ranges;
        for (const auto& entry : ticks) {
            const Tick tick = entry.first;
            if (ranges.empty() || ranges.back().end != tick) ranges.push_back({tick, tick});
            ++ranges.back().end;
        }
        REQUIRE(to_string(*journal.ranges()) == to_string(ranges));
        Marks sorted = marks;
        std::ranges::stable_sort(sorted, {}, &stele::TickMark::tick);
        REQUIRE((*journal.marks() == sorted));
    }

    void check_place(const stele::TickInfo& info, const Snapshot& world) const {
        CAPTURE(info.tick);
        const Entry& entry = ticks.at(info.tick);
        REQUIRE(world.hash() == entry.world.hash());
        REQUIRE((info.hash == world.hash() && info.inputs == entry.inputs));
        REQUIRE((world.schema() == entry.world.schema()));
        REQUIRE((world.metadata() == entry.world.metadata()));
        REQUIRE(info.gap == info.tick - beside(info.tick, false).value_or(info.tick - 1) - 1);
        REQUIRE(info.checkpoints.size() == entry.checkpoints.size());
    }

    void check_tick(const Journal& journal, Tick tick) const {
        check_place(*journal.info(tick), *journal.at(tick));
        const auto same = [](const stele::Checkpoint& a, const stele::Checkpoint& b) {
            return a.label == b.label && a.hash == b.hash && !a.world == !b.world &&
                   (!a.world || a.world->hash() == a.hash);
        };
        REQUIRE(std::ranges::equal(*journal.checkpoints(tick), ticks.at(tick).checkpoints, same));
    }
};

class Trial {
  public:
    explicit Trial(unsigned seed) : play_(seed), seed_(seed) {
        play_.populate(world_);
        std::mt19937 noise(seed);
        // It weighs a keyframe down, so that chains are long.
        stele::Paged<std::uint16_t> cells(seed % 3 == 0 ? 10 : 9000);
        for (std::size_t i = 0; i < cells.size(); ++i) cells.edit(i) = noise() & 0xFFFF;
        map_ = world_.spawn(Terrain{std::move(cells)});
        open();
        reader_.emplace(*Journal::open(path_, {.read_only = true}));
    }

    void act() {
        const std::size_t choice = written_.ticks.empty() ? 99 : below(60);
        CAPTURE(choice);
        if (choice < 9) {
            choice < 5 ? cut(choice) : interrupt(choice - 5);
        } else if (choice < 12) {
            mark();
        } else {
            for (std::size_t left = 1 + below(4); left != 0; --left) record();
        }
        follow_keep_last();
        written_.check_outline(*writer_);
        durable_.check_outline(*reader_);
        REQUIRE(writer_->status().next == next_);
        if (!written_.ticks.empty()) written_.check_tick(*writer_, any_tick(written_));
        for (std::size_t i = 0; i < cursors_.size(); ++i) roam(i);
    }

    void finish() {
        writer_->close().value();
        reader_->verify().value();
        // By content, since a page that was edited in place would keep its old hash.
        for (const auto& [given, recorded] : handed_out_) {
            REQUIRE((*to_bytes(given) == *to_bytes(recorded)));
        }
        REQUIRE((to_json(handed_out_.back().first) == to_json(handed_out_.back().second)));
    }

  private:
    std::size_t below(std::size_t bound) { return play_.below(bound); }
    Tick any_tick(const History& history) {
        const auto index = static_cast<std::ptrdiff_t>(below(history.ticks.size()));
        return std::next(history.ticks.begin(), index)->first;
    }
    void commit() {
        durable_ = written_;
        resumed_at_ = next_;
    }

    void open() {
        options_ = {.commit_every = below(3) == 0 ? 1U : 0U,
                    .queue_bytes = below(3) * 100'000,
                    .first_tick = seed_ % 2 * (Tick{1} << 40),
                    .keep_last = seed_ % 5 == 0 ? 12U : 0U,
                    .keyframe_every = seed_ % 3 == 0 ? 4U : 40U,
                    .existing = stele::ExistingTicks::append};
        writer_.emplace(*Journal::open(path_, options_));
        next_ = written_.ticks.empty() ? options_.first_tick : written_.end();
        commit();
    }

    void record() {
        if (below(70) == 0) {
            world_
                .extend(stele::Schema().resource("R" + std::to_string(next_), stele::TypeKind::u8))
                .value();
        }
        if (below(25) == 0) metadata_["level"] = std::to_string(next_);
        Step step(world_, static_cast<Checkpoints>(below(3)));
        for (std::size_t left = below(3); left != 0; --left) {
            step.add(Input{static_cast<float>(below(99)) / 7, -0.0F}, below(2) == 0 ? 0 : ~0U);
            play_.play(world_, below(10) == 0 ? 30 : below(3));
            step.checkpoint(below(2) == 0 ? "move" : "fight");
        }
        if (auto* map = world_.edit<Terrain>(map_); map != nullptr && !map->cells.empty()) {
            if (below(4) != 0) ++map->cells.edit(below(map->cells.size()));
        }
        const Snapshot world = world_.snapshot().with_metadata(metadata_);
        REQUIRE(*writer_->record(world, step) == next_);
        written_.ticks[next_++] = {
            world, step.inputs(), {step.checkpoints().begin(), step.checkpoints().end()}};
        if (options_.commit_every != 0) commit();
    }

    void mark() {
        const bool latest = below(2) == 0;
        const stele::TickMark made{below(2) == 0 ? "boss" : "door",
                                   latest ? written_.end() - 1 : any_tick(written_)};
        (latest ? writer_->mark(made.name) : writer_->mark(made.name, made.tick)).value();
        written_.marks.push_back(made);
        if (options_.commit_every != 0) commit();
    }

    void interrupt(std::size_t how) {
        if (how == 0) {
            writer_->discard();
            written_ = durable_;
            next_ = resumed_at_;
        } else if (how == 1) {
            writer_->resume(next_ += below(4)).value();
            commit();
        } else {
            writer_->close().value();
            open();
            ++openings_;
        }
    }

    void cut(std::size_t how) {
        writer_->flush().value();
        commit();
        follow_keep_last();
        const Tick end = written_.end();
        const Tick early = std::min(any_tick(written_), any_tick(written_));
        const Tick late = std::max({early, any_tick(written_), any_tick(written_)});
        const TickRange range{early - below(std::min<Tick>(early, 2) + 1), late + 1 + below(3)};
        if (how == 0) {
            const Snapshot world = *writer_->rewind(late);
            REQUIRE(world.hash() == written_.ticks.at(late).world.hash());
            world_.restore(world).value();
            written_.keep({0, next_ = late + 1});
        } else if (how == 1) {
            writer_->trim(range).value();
            written_.keep(range);
            if (written_.end() != end) next_ = written_.end();
        } else if (how == 2) {
            written_.keep({early, end});
            writer_->trim_to_last(written_.ticks.size()).value();
        } else if (how == 3) {
            const std::filesystem::path to = folder_ / "copy.journal";
            (below(2) == 0 ? writer_ : reader_)->copy(range, to).value();
            History part = written_;
            part.keep(range);
            Journal copy = *Journal::open(to, {.read_only = true});
            part.check_outline(copy);
            for (const auto& entry : part.ticks) part.check_tick(copy, entry.first);
            copy.close().value();
            std::filesystem::remove(to);
        }
        commit();
    }

    /// Where it cuts depends on the keyframes, so the model only bounds it.
    void follow_keep_last() {
        const Tick first = writer_->ticks()->first;
        if (options_.keep_last == 0 || first == written_.first()) return;
        for (History* history : {&written_, &durable_}) history->keep({first, UINT64_MAX});
        REQUIRE(durable_.ticks.size() >= options_.keep_last);
        REQUIRE(writer_->info(first)->keyframe);
    }

    /// Cursor 0 is the reader's. The others are a writer's, which may have been closed since.
    void roam(std::size_t index) {
        auto& [cursor, opening] = cursors_.at(index);
        if (durable_.ticks.empty()) return;
        if (!cursor || below(40) == 0) {
            cursor.emplace(*(index == 0 ? reader_ : writer_)->cursor());
            opening = openings_;
        }
        const History& seen = index != 0 && opening == openings_ ? written_ : durable_;
        const bool forward = below(2) == 0;
        if (below(4) == 0) {
            const Tick from = cursor->tick();
            const Tick to = seen.first() + below(seen.end() - seen.first() + 1);
            const bool held = seen.ticks.contains(to);
            REQUIRE(code_of(cursor->seek(to)) ==
                    (held ? std::nullopt : std::optional(ErrorCode::not_found)));
            REQUIRE(cursor->tick() == (held ? to : from));
            if (held) seen.check_place(cursor->info(), cursor->snapshot());
        }
        for (std::size_t left = below(5); left != 0; --left) move(*cursor, seen, forward);
    }

    void move(JournalCursor& cursor, const History& seen, bool forward) {
        const Tick from = cursor.tick();
        const std::uint64_t hash = cursor.snapshot().hash();
        CAPTURE(from, forward);
        const auto here = seen.ticks.find(from);
        const bool current = here != seen.ticks.end() && here->second.world.hash() == hash;
        const std::optional<Tick> to = current ? seen.beside(from, forward) : std::nullopt;
        const stele::Result<bool> moved = forward ? cursor.next() : cursor.previous();
        REQUIRE((current ? *moved == to.has_value() : code_of(moved) == ErrorCode::stale));
        REQUIRE(cursor.tick() == to.value_or(from));
        REQUIRE(cursor.snapshot().hash() == (to ? seen.ticks.at(*to).world.hash() : hash));
        if (!to) return;
        seen.check_place(cursor.info(), cursor.snapshot());
        if (below(10) == 0) handed_out_.emplace_back(cursor.snapshot(), seen.ticks.at(*to).world);
    }

    Folder folder_;
    std::filesystem::path path_ = folder_ / "run.journal";
    RandomPlay play_;
    unsigned seed_;
    World world_{game_schema()};
    Entity map_;
    stele::Metadata metadata_;
    stele::JournalOptions options_;
    std::optional<Journal> writer_;
    std::optional<Journal> reader_;
    int openings_ = 0;
    std::array<std::pair<std::optional<JournalCursor>, int>, 3> cursors_;
    History written_;
    History durable_;
    Tick next_ = 0;
    /// What `next_` goes back to on a discard.
    Tick resumed_at_ = 0;
    std::vector<std::pair<Snapshot, Snapshot>> handed_out_;
};

TEST_CASE("journals and cursors agree with a map of ticks, whatever is done to them", "[journal]") {
#ifdef STELE_SANITIZED
    const unsigned seed = GENERATE(1U, 4U, 15U);
#else
    const unsigned seed = GENERATE(range(1U, 11U));
#endif
    Trial trial(seed);
    for (int action = 0; action < (seed % 4 == 0 ? 60 : 150); ++action) {
        CAPTURE(seed, action);
        trial.act();
    }
    trial.finish();
}

} // namespace test::playback::history_model
