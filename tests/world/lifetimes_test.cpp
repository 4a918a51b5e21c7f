// The game's destructors, and handles that outlive what they came from.
#include "support/checked.hpp"
#include "world/fixture.hpp"

namespace test::lifetimes {

/// Despawns its entity when it goes, after running a query.
class Owner {
  public:
    Owner() = default;
    Owner(World& world, Entity owned) : world_(&world), owned_(owned) {}
    Owner(Owner&& other) noexcept
        : world_(std::exchange(other.world_, nullptr)), owned_(other.owned_) {}
    ~Owner() { // NOLINT(bugprone-exception-escape): a failure may end the test
        if (world_ != nullptr && world_->query<>().count() != SIZE_MAX) world_->despawn(owned_);
    }

  private:
    World* world_ = nullptr;
    Entity owned_;
};

struct Owners : FourEntities {
    Owners() {
        stele::Schema more;
        more.transient("screen").component<Owner>("Owner");
        world.extend(more).value();
        for (const Entity entity : {a, b, c}) {
            world.set(entity, Position{});
            world.set(entity, Owner(world, world.spawn_local()));
        }
    }
};

TEST_CASE_METHOD(Owners, "a destructor's changes are made when the operation is over", "[world]") {
    SECTION("in a despawn") {
        CHECK(world.despawn_all<Position>() == 3);
        CHECK((world.size() == 1 && world.local_size() == 0));
    }
    SECTION("in a removal, behind an observer's") {
        world.on_remove<Owner>([&](Entity) { world.despawn(b); });
        world.remove<Owner>(a);
        CHECK((world.size() == 3 && world.local_size() == 1));
    }
    SECTION("in an overwrite") {
        world.set(a, Owner());
        CHECK(world.local_size() == 2);
    }
    SECTION("of a queued value that is dropped") {
        stele::Lock lock = world.lock();
        world.despawn(d);
        world.add(d, Owner(world, a));
        lock.release();
        CHECK((!world.alive(a) && world.local_size() == 2));
    }
    world.check().value();
}

TEST_CASE_METHOD(Owners, "a destructor's changes are dropped during a restore", "[world]") {
    const Snapshot before = world.snapshot();
    world.set(d, Owner(world, a));
    world.restore(before).value();
    CHECK(world.snapshot().hash() == before.hash());
    CHECK(world.local_size() == 0);
    world.check().value();
}

TEST_CASE("an observer can own a command buffer with a waiting spawn", "[world]") {
    std::weak_ptr<stele::Commands> watched;
    {
        World world(game_schema());
        const auto commands = std::make_shared<stele::Commands>(world);
        commands->spawn(Name{std::string(100, 'n')});
        world.on_add<Position>([commands](Entity) { commands->apply(); });
        watched = commands;
    }
    CHECK(watched.expired());
}

TEST_CASE_METHOD(FourEntities, "a command buffer can be moved, and is misuse afterwards",
                 "[world]") {
    auto first = std::make_unique<stele::Commands>(world);
    first->despawn(a);
    stele::Commands second(world);
    const Entity dropped = second.spawn();
    second = std::move(*first);
    CHECK_FALSE(world.alive(dropped));
    CHECK_THAT(misuse_in(world, [&] { first->despawn(b); }), mentions("moved from"));
    CHECK_THAT(misuse_in(world, [&] { first->apply(); }), mentions("moved from"));
    second.apply();
    CHECK(visited(world.query<>()) == Entities{d, b, c});
}

TEST_CASE_METHOD(FourEntities, "each_source's payload outlasts a change to that source's list",
                 "[world]") {
    auto likes = world.relation<Likes>();
    likes.add(a, b, {7});
    likes.each_source(b, [&](Entity source, const Likes& payload) {
        for (const Entity other : world.spawn_many(40)) likes.add(source, other, {1});
        CHECK(payload.amount == 7);
    });
    CHECK(likes.targets(a).size() == 41);
}

TEST_CASE_METHOD(FourEntities, "a walk of sources is not misled by a slot's new tenant",
                 "[world]") {
    auto likes = world.relation<Likes>();
    for (const Entity source : {b, c, d}) likes.add(source, a, {});
    const auto walk = [&] {
        for (const Entity source : likes.sources(a)) {
            if (source != b) continue;
            world.despawn(c);
            world.spawn(stele::PairTo<Likes>(a, {}));
        }
    };
    CHECK_THAT(misuse(walk), mentions("Likes sources of 1v0 changed"));
}

} // namespace test::lifetimes
