// Recording into a journal that has an earlier run's ticks.
#include "journal/faulty_run.hpp"

namespace test::faulty::existing {

using stele::ExistingTicks;

struct SecondLaunch : Run {
    SecondLaunch() { make_closed(false); }
};

TEST_CASE_METHOD(SecondLaunch, "a second launch records nothing, and changes nothing",
                 "[journal]") {
    const auto before = files_of(folder);
    Journal journal = *Journal::open(path, {.keep_last = 1});
    for (int tries = 0; tries < 2; ++tries) {
        CHECK_THAT(failure(journal.record(world_at(0))), mentions("holds a recording already"));
    }
    CHECK((journal.status().next == 5 && !journal.status().stopped));
    REQUIRE(journal.close());
    CHECK((files_of(folder) == before));
}

TEST_CASE_METHOD(SecondLaunch, "only clear, rewind and resume decide what becomes of the old ticks",
                 "[journal]") {
    Journal journal = *Journal::open(path);
    REQUIRE((journal.mark("end") && journal.trim({1, 4}) && journal.flush()));
    journal.discard();
    CHECK_FALSE((journal.rewind(9) || journal.resume(2)));
    CHECK(code_of(journal.record(world_at(4))) == ErrorCode::invalid);
    const int choice = GENERATE(0, 1, 2);
    REQUIRE((choice == 0   ? journal.clear().has_value()
             : choice == 1 ? journal.rewind(2).has_value()
                           : journal.resume().has_value()));
    record(journal, 2);
    REQUIRE(journal.close());
    require_holds(choice == 0 ? Ranges{{0, 2}} : Ranges{{1, choice == 1 ? 5U : 6U}});
}

TEST_CASE_METHOD(SecondLaunch, "a run that is to be replaced is not marked or resumed",
                 "[journal]") {
    Journal journal = *Journal::open(path, {.existing = ExistingTicks::replace});
    if (GENERATE(true, false)) CHECK(code_of(journal.mark("start")) == ErrorCode::not_found);
    REQUIRE(journal.resume(50));
    record(journal, 2);
    REQUIRE(journal.close());
    require_holds({{50, 52}});
}

TEST_CASE_METHOD(SecondLaunch, "a recording is replaced when the new one's first tick is committed",
                 "[journal]") {
    Journal journal = *Journal::open(
        path, {.commit_every = 0, .first_tick = 2, .existing = ExistingTicks::replace});
    REQUIRE(journal.mark("old", 4));
    for (int tries = 0; tries < 2; ++tries) {
        journal.discard();
        CHECK(journal.status().next == 2);
        CHECK(*journal.ticks() == TickRange{0, 5});
        record(journal, 2);
        CHECK_FALSE(journal.status().durable);
        CHECK(*journal.ticks() == TickRange{2, 4});
        require_holds({{0, 5}});
    }
    REQUIRE(journal.flush());
    record(journal, 1);
    REQUIRE(journal.close());
    require_holds({{2, 5}});
    CHECK(reader().marks()->empty());
}

TEST_CASE_METHOD(SecondLaunch, "a first tick that is refused does not cost the old recording",
                 "[journal]") {
    Journal journal =
        *Journal::open(path, {.limits = {.max_entities = 50}, .existing = ExistingTicks::replace});
    (void)journal.record(play_worlds(1, 51)[0]);
    CHECK_THAT(failure(journal.flush()), mentions("no tick is durable"));
    require_holds({{0, 5}});
    const bool resumes = GENERATE(false, true);
    if (resumes) {
        REQUIRE(journal.resume());
        record(journal, 2);
    }
    CHECK(journal.close().has_value() == resumes);
    require_holds(resumes ? Ranges{{1, 3}} : Ranges{{0, 5}});
}

} // namespace test::faulty::existing
