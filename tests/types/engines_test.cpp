#include "types/routes.hpp"

#include <locale>
#include <random>

namespace test::engines {

using routes::Holder;
using routes::OnePart;
using stele::Value;

using Nested = std::shuffle_order_engine<
    std::independent_bits_engine<std::discard_block_engine<std::mt19937, 5, 3>, 50, std::uint64_t>,
    3>;

struct Dice {
    std::mt19937 engine{7};
    std::ranlux24 slow{7};
    std::minstd_rand small{7};
};
STELE_FIELDS(Dice, engine, slow, small);

template <class Engine> std::string saved(const Engine& engine) {
    return stele::to_value(engine)["value"].as_string();
}

template <class Engine> stele::Result<Engine> loaded(const std::string& text) {
    return stele::from_value<Engine>(Value::object({{"value", text}}));
}

/// The start of a text, and its FNV-1a hash.
std::string digest(const std::string& text) {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01B3;
    return text.substr(0, 40) + " " + stele::to_hex(hash);
}

/// Reloads at the edges of every engine's block, and gives the digest after all the draws.
template <class Engine> std::string digest_after_reloads() {
    Engine engine(7);
    for (const unsigned draws : {0U, 1U, 10U, 1U, 11U, 1U, 288U, 311U, 1U, 1U, 375U}) {
        engine.discard(draws);
        Engine original = engine;
        Engine copy = loaded<Engine>(saved(engine)).value();
        bool same = saved(copy) == saved(original);
        for (int i = 0; i < 700; ++i) same = same && copy() == original();
        CHECK((same && saved(copy) == saved(original)));
    }
    return digest(saved(engine));
}

TEST_CASE("every engine comes back mid-sequence, and has one form in every standard library") {
    CHECK(digest_after_reloads<std::minstd_rand0>() == "minstd_rand0:59eec7e3 f0fc97495b3d1d36");
    CHECK(digest_after_reloads<std::minstd_rand>() == "minstd_rand:3311be47 6394cde461990dd4");
    CHECK(digest_after_reloads<std::mt19937>() ==
          "mt19937:0000024900006d609b6d5dd820e106b1 316c86a614543b64");
    CHECK(digest_after_reloads<std::mt19937_64>() ==
          "mt19937_64:0000000000000054009fea64da9fe 2a538d1033810d1a");
    CHECK(digest_after_reloads<std::ranlux24_base>() ==
          "ranlux24_base:59b55fb3137774c7c14117739e 011f6a835fc5d2fa");
    CHECK(digest_after_reloads<std::ranlux48_base>() ==
          "ranlux48_base:702eb0510befce6790674a9e72 b4fa52eefeaa2a0d");
    CHECK(digest_after_reloads<std::ranlux24>() ==
          "ranlux24:56abe8c4785cb64f3131200d57a800f 65ba18e2e21bc7a8");
    CHECK(digest_after_reloads<std::ranlux48>() ==
          "ranlux48:e8ace1cb40b51763764bf36774ee5fe ddbf004e5a289f47");
    CHECK(digest_after_reloads<std::knuth_b>() ==
          "knuth_b:65d2999d51bb7d5d202732f57c438f95 39260ce0f3487b15");
    CHECK(digest_after_reloads<Nested>() ==
          "engine_4fdb514392ab4905:0000000000025300 ee67d30d25ea8a53");

    // The standard gives the 10,000th output of each engine.
    std::minstd_rand small;
    small.discard(10'000);
    CHECK(saved(small) == "minstd_rand:" + stele::to_hex(399'268'537).substr(8));
    std::mt19937 twister;
    twister.discard(9'999);
    const std::string words = saved(twister).substr(8);
    const std::size_t next = std::stoul(words.substr(0, 8), nullptr, 16);
    CHECK(words.substr((1 + next) * 8, 8) == stele::to_hex(4'123'659'995).substr(8));

    // The width of uint_fast32_t differs between platforms.
    CHECK(saved(std::linear_congruential_engine<std::uint32_t, 48'271, 0, 2'147'483'647>(5)) ==
          saved(std::linear_congruential_engine<std::uint64_t, 48'271, 0, 2'147'483'647>(5)));
    CHECK(saved(std::subtract_with_carry_engine<std::uint32_t, 24, 10, 24>(5)) ==
          saved(std::subtract_with_carry_engine<std::uint64_t, 24, 10, 24>(5)));
}

TEST_CASE("an engine goes through every route as one value") {
    OnePart part{Dice{}};
    Dice expected;
    const auto roll = [](Dice& dice) { return dice.engine() + dice.slow() + dice.small(); };
    roll(expected);
    routes::check_every_route(part.world, [&] { roll(*part.world.edit<Dice>(part.entity)); });
    CHECK(roll(*part.world.edit<Dice>(part.entity)) == roll(expected));
#ifndef STELE_NO_SQLITE
    CHECK(routes::ask(part.world, "select small from Part") == Value(saved(expected.small)));
#endif

    const stele::Snapshot base = part.world.snapshot();
    expected.engine();
    const stele::Snapshot ours = part.with("engine", saved(expected.engine));
    expected.engine();
    const stele::Snapshot theirs = part.with("engine", saved(expected.engine));
    const stele::Merge merged = merge(base, ours, theirs).value();
    REQUIRE(merged.conflicts.size() == 1);
    CHECK(merged.conflicts[0].field == "engine");
    CHECK(to_text(diff(base, ours)).size() < 300);
    CHECK(to_delta(ours, theirs)->size() < 400);

    stele::World old(stele::Schema().component("Part", stele::Type()));
    old.set(old.spawn(), "Part", Value::object({}));
    part.world.restore(old.snapshot()).value();
    CHECK(part.world.edit<Dice>(part.entity)->engine() == Dice().engine());
}

TEST_CASE("a text that is no state of the engine is refused") {
    OnePart part{Holder<std::mt19937>{}};
    const auto load = [&](const std::string& text) {
        return part.load(stele::TypeKind::string, text);
    };
    const std::string good = saved(Dice().engine);
    const auto edited = [&](std::size_t word, const char* digits) {
        return load(std::string(good).replace(8 + word * 8, 8, digits));
    };
    CHECK(load("5489") ==
          R"(Part.held of 1v0: expected the state of the random engine mt19937, found "5489"; )"
          "if the field had another type when this was saved, add a migration that gives it a "
          R"(new state, or "" for the default one)");
    CHECK_THAT(load(saved(Dice().small)), mentions(R"(found that of "minstd_rand")"));
    CHECK_THAT(load("mt19937"), mentions("has 5000 digits, but this has 0"));
    CHECK_THAT(load(good + "0"), mentions("has 5000 digits, but this has 5001"));
    CHECK_THAT(edited(9, "0000000g"), mentions(R"(has "g", which is not one of)"));
    const std::size_t next = std::stoul(good.substr(8, 8), nullptr, 16);
    for (const std::string& error :
         {load("mt19937:" + std::string(5000, '0')), edited(0, "00000270"), edited(2, "00000000"),
          edited(1 + next, "ffffffff"), failure(loaded<std::minstd_rand>("minstd_rand:00000000")),
          failure(loaded<std::minstd_rand>("minstd_rand:7fffffff")),
          failure(loaded<std::ranlux24_base>("ranlux24_base:" + std::string(150, '0'))),
          failure(loaded<std::ranlux24_base>("ranlux24_base:" + std::string(150, '1'))),
          failure(loaded<std::ranlux24>(saved(Dice().slow).replace(159, 6, "000018"))),
          failure(loaded<std::knuth_b>("knuth_b:" + std::string(2056, '1') + "ffffffff"))}) {
        CHECK_THAT(error, mentions("can never be in this state"));
    }
}

TEST_CASE("an engine that is left out is the default one") {
    OnePart part{Dice{}};
    part.world.edit<Dice>(part.entity)->engine.discard(3);
    part.world.set(part.entity, "Part", Value::object({}));
    CHECK(saved(part.world.get<Dice>(part.entity)->engine) == saved(std::mt19937()));
    CHECK(saved(loaded<std::ranlux24>("").value()) == saved(std::ranlux24()));
    CHECK(saved(loaded<std::knuth_b>("").value()) == saved(std::knuth_b()));
    OnePart small{Holder<std::minstd_rand>{std::minstd_rand(7)}};
    CHECK(small.load(stele::TypeKind::string, "") == R"("minstd_rand:00000001")");
    CHECK(small.world.snapshot().hash() == small.world.full_snapshot().hash());
}

TEST_CASE("the game's locale does not reach an engine's state") {
    struct Grouping : std::numpunct<char> {
        [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };
    const std::string plain = saved(Dice().slow);
    const std::locale before = std::locale::global(std::locale(std::locale(), new Grouping));
    const std::string grouped = saved(loaded<std::ranlux24>(plain).value());
    std::locale::global(before);
    CHECK(grouped == plain);
}

} // namespace test::engines
