// A small game whose components use every kind of type that needs no adapter.
#include "types/routes.hpp"

#include <stele/glm.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <chrono>
#include <complex>
#include <forward_list>
#include <list>
#include <queue>
#include <random>
#include <stack>
#include <unordered_map>
#include <unordered_set>
#include <valarray>

namespace test::colony {

using stele::Entity;
using stele::World;

// clang-format off
enum class Mood : std::uint8_t { hungry = 1, tired = 2, proud = 128 };
STELE_FLAGS(Mood, hungry, tired, proud);

template <class T> class Belt : std::vector<T> {
    using Items = std::vector<T>;
  public:
    using Items::begin, Items::clear, Items::end, Items::push_back, Items::size, typename Items::value_type;
};
template <class T> STELE_LIST(Belt<T>);

struct ItemId { explicit ItemId(std::uint32_t given) : number(given) {} std::uint32_t number; };
struct Joint { std::string label; std::vector<Joint> below; };  STELE_FIELDS(Joint, label, below);
struct Recipe { std::uint32_t cost = 0; };                      STELE_FIELDS(Recipe, cost);

struct Task { virtual ~Task() = default; [[nodiscard]] virtual std::uint32_t effort() const = 0; };
struct Dig : Task { [[nodiscard]] std::uint32_t effort() const override { return depth; } std::uint32_t depth = 0; };
STELE_FIELDS(Dig, depth);
struct Twice : Task { [[nodiscard]] std::uint32_t effort() const override { return 2 * task->effort(); } std::unique_ptr<Task> task; };
STELE_FIELDS(Twice, task);
STELE_DERIVED(Task, Dig, Twice);

struct Dice { std::mt19937 main; std::mt19937_64 wide; std::minstd_rand quick; std::ranlux48 slow; std::knuth_b shuffled; };
STELE_FIELDS(Dice, main, wide, quick, slow, shuffled);

struct Stock {
    std::unordered_map<std::string, std::uint32_t> goods;
    std::unordered_set<std::uint32_t> known;
    std::unordered_multimap<std::uint32_t, std::uint32_t> debts;
    std::multimap<std::uint32_t, Entity> orders;
    std::multiset<std::uint32_t> prices;
    std::list<std::tuple<std::uint32_t, float, std::string>> drops;
    std::forward_list<std::uint32_t> trail;
    std::queue<std::uint32_t> waiting;
    std::stack<std::uint32_t> shelved;
    std::priority_queue<std::uint32_t> urgent;
    std::valarray<std::uint32_t> levels{1, 2, 3};
    Belt<std::uint32_t> belt;
    std::vector<ItemId> items;
};
STELE_FIELDS(Stock, goods, known, debts, orders, prices, drops, trail, waiting, shelved, urgent, levels, belt, items);

struct Colonist {
    std::uint32_t badge = 0;
    Mood mood{};
    std::chrono::milliseconds cooldown{};
    std::chrono::sys_seconds born;
    std::chrono::system_clock::time_point seen;
    std::chrono::year_month_day birthday{std::chrono::year(2000), std::chrono::month(1), std::chrono::day(2)};
    std::u8string name;
    std::u16string title;
    std::u32string motto;
    std::wstring nickname;
    std::filesystem::path portrait;
    glm::vec3 place{};
    glm::quat facing{1, 0, 0, 0};
    glm::mat4 pose{1};
    std::complex<float> wave;
    Joint skeleton;
    std::shared_ptr<const Recipe> recipe;
};
STELE_FIELDS(Colonist, badge, mood, cooldown, born, seen, birthday, name, title, motto, nickname, portrait, place, facing, pose, wave, skeleton, recipe);

struct Job { std::unique_ptr<Task> task; };                     STELE_FIELDS(Job, task);
struct Terrain { std::array<std::uint16_t, 20'000> cells{}; };  STELE_FIELDS(Terrain, cells);
// clang-format on

} // namespace test::colony

template <> struct stele::Adapter<test::colony::ItemId> {
    static constexpr bool depends_only_on_value = true;
    static std::uint32_t save(const test::colony::ItemId& id, Context) { return id.number; }
    static test::colony::ItemId load(std::uint32_t number, Context) {
        return test::colony::ItemId(number);
    }
};

namespace test::colony {

stele::Schema schema() {
    stele::Schema made;
    made.component<Colonist>("Colonist").component<Stock>("Stock").component<Job>("Job");
    made.resource<Dice>("Dice").resource<Terrain>("Terrain").index<&Colonist::badge>();
    return made;
}

std::uint32_t roll(World& world) {
    Dice& dice = world.edit_resource<Dice>();
    const std::uint64_t sum =
        std::uint64_t{dice.main()} + dice.wide() + dice.quick() + dice.slow() + dice.shuffled();
    return static_cast<std::uint32_t>(sum % 1000);
}

void trade(Stock& stock, Entity with, std::uint32_t n) {
    stock.goods["ore" + std::to_string(n % 7)] += n;
    if (stock.known.erase(n % 16) == 0) stock.known.insert(n % 16);
    stock.debts.emplace(n % 3, n);
    stock.orders.emplace(n % 3, with);
    stock.prices.insert(n % 5);
    stock.drops.emplace_front(n, static_cast<float>(n) / 4, "gem");
    stock.trail.push_front(n + stock.orders.begin()->second.index());
    stock.waiting.push(n);
    stock.shelved.push(stock.waiting.front());
    if (n % 2 == 0) stock.waiting.pop();
    stock.urgent.push(n);
    stock.levels[n % 3] += stock.urgent.top();
    stock.belt.push_back(stock.trail.front());
    stock.items.emplace_back(stock.shelved.top());
}

void live(Colonist& one, std::uint32_t n) {
    one.badge = n % 4;
    one.mood = static_cast<Mood>(static_cast<std::uint32_t>(one.mood) ^ (n & 0x87U));
    one.cooldown += std::chrono::milliseconds(n);
    one.born += std::chrono::hours(n);
    one.seen += std::chrono::microseconds(n * 1001);
    one.birthday += std::chrono::months(n % 20);
    one.name += u8"\u00E9";
    one.title += static_cast<char16_t>(0xD800 - 500 + n);
    one.motto += static_cast<char32_t>(0x1F000 + n);
    one.nickname += static_cast<wchar_t>(0x400 + n);
    one.portrait /= std::to_string(n);
    one.place.y += static_cast<float>(n % 3);
    one.facing.z += 0.25F;
    one.pose[3].x += one.place.y;
    one.wave += std::complex<float>(1, 0.5F);
    Joint* joint = &one.skeleton;
    for (std::uint32_t rest = n; !joint->below.empty() && rest % 4 != 0; rest /= 4) {
        joint = &joint->below[n % joint->below.size()];
    }
    joint->below.push_back({std::to_string(n), {}});
    one.recipe = std::make_shared<const Recipe>(Recipe{n + (one.recipe ? one.recipe->cost : 0)});
}

void plan(Job& job, std::uint32_t n) {
    if (job.task == nullptr || n % 3 == 0) {
        auto dig = std::make_unique<Dig>();
        dig->depth = n + (job.task ? job.task->effort() : 0);
        job.task = std::move(dig);
    } else {
        auto twice = std::make_unique<Twice>();
        twice->task = std::move(job.task);
        job.task = std::move(twice);
    }
}

void play(World& world, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
        if (world.size() < 5) world.spawn(Colonist{}, Stock{}, Job{});
        const auto height = [](const Colonist& one) { return one.place.y; };
        world.query<Colonist, Stock, Job>().sorted_by(height).each(
            [&](Colonist& one, Stock& stock, Job& job) {
                const std::uint32_t n = roll(world);
                trade(stock, world.index<&Colonist::badge>().find(n % 4), n);
                live(one, n);
                plan(job, n);
                ++world.edit_resource<Terrain>().cells.at(std::size_t{n} * 19);
            });
        if (tick % 5 == 4) world.despawn(world.index<&Colonist::badge>().find(roll(world) % 4));
    }
}

TEST_CASE("every built-in type loads from its zero", "[types]") {
    World by_name(schema());
    World described(stele::from_json(to_json(by_name.snapshot()))->schema());
    for (World* world : {&by_name, &described}) {
        const Entity entity = world->spawn();
        for (const char* name : {"Colonist", "Stock", "Job"}) {
            world->set(entity, name, stele::Value::object({}));
        }
    }
    World loaded(schema());
    loaded.restore(stele::from_json(to_json(described.snapshot())).value()).value();
    CHECK(loaded.snapshot().hash() == by_name.snapshot().hash());
    CHECK(loaded.snapshot().hash() == loaded.full_snapshot().hash());
}

TEST_CASE("a reload of every built-in type is invisible, and has one hash on every platform",
          "[types]") {
    const int before_save = GENERATE(5, 15);
    const std::string file = GENERATE("save.stele", "save.json");
    CAPTURE(before_save, file);
    const Folder folder;
    World first(schema());
    play(first, before_save);
    stele::save(first, folder / file).value();
    const stele::Snapshot saved = first.snapshot();
    play(first, 25 - before_save);
    CHECK(first.snapshot().hash() == 0xC058'6E74'5259'40C2);

    World second(schema());
    play(second, 3);
    second.restore(stele::load(folder / file).value()).value();
    play(second, 25 - before_save);
    CHECK(to_text(diff(first.snapshot(), second.snapshot())).empty());
    CHECK(second.snapshot().hash() == first.snapshot().hash());

    second.restore(saved).value();
    play(second, 25 - before_save);
    CHECK(second.snapshot().hash() == first.snapshot().hash());
}

TEST_CASE("every built-in type goes through diffs, patches and merges together", "[types]") {
    World world(schema());
    play(world, 10);
    routes::check_every_route(world, [&] { play(world, 5); });
}

} // namespace test::colony
