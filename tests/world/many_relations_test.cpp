// With many relation types, a despawn asks only those that the entity has had pairs of.
#include "world/fixture.hpp"

#include <random>

namespace test::many_relations {

std::string nth(std::size_t number) { return "To" + std::to_string(number); }

stele::Schema relation_types(std::size_t first, std::size_t end) {
    using stele::Cleanup;
    stele::Schema schema;
    for (std::size_t i = first; i < end; ++i) {
        const Cleanup policy =
            std::array{Cleanup::release, Cleanup::ignore, Cleanup::cascade}[i % 3];
        schema.relation(
            nth(i), stele::Type(),
            {.exclusive = i % 5 == 0, .ordered = i % 2 == 0, .on_target_despawn = policy});
    }
    return schema;
}

TEST_CASE("types that are declared but never used change nothing about a despawn", "[world]") {
    constexpr std::size_t used = 9;
    World few(relation_types(0, used));
    World many(relation_types(0, used));
    std::mt19937 random(1);
    std::size_t declared = used;
    std::size_t cascaded = 0;
    for (const std::size_t more : {10U, 40U, 30U, 200U}) {
        for (World* world : {&few, &many}) (void)world->spawn_many(200);
        const Entities all = few.query<>().entities();
        const auto pick = [&] { return all[random() % all.size()]; };
        const auto add_pairs = [&] {
            for (int i = 0; i < 200; ++i) {
                const std::string type = nth(random() % used);
                const std::array ends{pick(), pick()};
                for (World* world : {&few, &many}) world->relation(type).add(ends[0], ends[1]);
            }
        };
        const auto despawn_some = [&] {
            for (int i = 0; i < 20; ++i) {
                const Entity victim = pick();
                const std::size_t before = few.size();
                for (World* world : {&few, &many}) world->despawn(victim);
                cascaded += few.size() + 1 < before ? 1U : 0U;
            }
            many.check().value();
            REQUIRE(many.snapshot().hash() == few.snapshot().hash());
        };
        add_pairs();
        many.extend(relation_types(declared, declared + more)).value();
        declared += more;
        despawn_some();
        add_pairs();
        const std::array saved{few.snapshot(), many.snapshot()};
        despawn_some();
        few.restore(saved[0]).value();
        many.restore(saved[1]).value();
        despawn_some();
    }
    CHECK(cascaded > 10);
}

} // namespace test::many_relations
