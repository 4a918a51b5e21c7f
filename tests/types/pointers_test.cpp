// Pointers to a base class, and pointers to const.
#include "support/catch.hpp"
#include "support/folder.hpp"

#include <unordered_set>

namespace test::pointers {

using stele::Entity;
using stele::Schema;
using stele::Snapshot;
using stele::Value;
using stele::World;

// clang-format off
struct Shape { virtual ~Shape() = default; [[nodiscard]] virtual int area() const = 0; int layer = 0; };
STELE_FIELDS(Shape, layer);
struct Circle : Shape { explicit Circle(int r = 1) : radius(r) {} [[nodiscard]] int area() const override { return 3 * radius * radius; } int radius; };
STELE_FIELDS(Circle, base(Shape), radius);
struct Titled { virtual ~Titled() = default; std::string title; };
STELE_FIELDS(Titled, title);
// Its `Shape` is not at its start.
struct Box final : Titled, Shape { [[nodiscard]] int area() const override { return side * side; } int side = 2; };
STELE_FIELDS(Box, base(Titled), base(Shape), side);
struct Left : virtual Shape { int left = 0; };
struct Right : virtual Shape { int right = 0; };
struct Ring : Left, Right { [[nodiscard]] int area() const override { return left + right; } };
STELE_FIELDS(Ring, layer, left, right);
struct Dented : Circle { int dents = 4; };
STELE_DERIVED(Shape, Circle, pointers::Box, was(Ring, "Donut"));

struct Canvas { std::vector<std::unique_ptr<Shape>> shapes; };                 STELE_FIELDS(Canvas, shapes);
struct Stamp { std::shared_ptr<const Shape> shape; };                          STELE_FIELDS(Stamp, shape);

struct Animal { virtual ~Animal() = default; };
struct Cat : Animal {};
struct Dog : Animal { Entity owner; };                                         STELE_FIELDS(Dog, owner);
STELE_DERIVED(Animal, Cat, Dog);
using Pet = std::unique_ptr<const Animal>;

struct Node { virtual ~Node() = default; [[nodiscard]] virtual int leaves() const { return 0; } };
struct Act : Node { [[nodiscard]] int leaves() const override { return 1; } std::string name; };
STELE_FIELDS(Act, name);
struct Invert : Node { [[nodiscard]] int leaves() const override { return child->leaves(); } std::shared_ptr<const Node> child; };
STELE_FIELDS(Invert, child);
struct Sequence : Node { [[nodiscard]] int leaves() const override; std::vector<std::unique_ptr<Node>> children; };
STELE_FIELDS(Sequence, children);
struct Wait final : Node { explicit Wait(int given) : ticks(given) {} [[nodiscard]] int leaves() const override { return ticks; } int ticks; };
struct Brain { std::unique_ptr<Node> root; std::shared_ptr<const Wait> pause; };
STELE_FIELDS(Brain, root, pause);
STELE_DERIVED(Node, Act, Invert, Sequence, Wait);

struct Mesh { std::vector<int> points; int lod = 3; int handle = 0; };         STELE_FIELDS(Mesh, points, lod, transient(handle));
const std::shared_ptr<const Mesh> cube = std::make_shared<const Mesh>(Mesh{{1, 2}, 5, 9});
struct Model { std::shared_ptr<const Mesh> mesh = cube; };                     STELE_FIELDS(Model, mesh);
struct Label { std::shared_ptr<const std::string> text; std::unique_ptr<const int> size; };
STELE_FIELDS(Label, text, size);
struct Terrain { stele::Paged<int> cells; std::shared_ptr<const std::string> tiles; };
STELE_FIELDS(Terrain, cells, tiles);
struct Known { std::unordered_set<std::shared_ptr<const int>> numbers; };      STELE_FIELDS(Known, numbers);
// clang-format on

int Sequence::leaves() const {
    int sum = 0;
    for (const auto& child : children) sum += child->leaves();
    return sum;
}

} // namespace test::pointers

template <> struct stele::Adapter<test::pointers::Wait> {
    static int save(const test::pointers::Wait& wait, Context) { return wait.ticks; }
    static test::pointers::Wait load(int ticks, Context) { return test::pointers::Wait(ticks); }
};

namespace test::pointers {

Schema schema() {
    Schema made;
    made.component<Canvas>("Canvas").component<Stamp>("Stamp").component<Pet>("Pet");
    made.component<Model>("Model").component<Label>("Label").resource<Stamp>("Seal");
    return made;
}

Canvas drawing() {
    Canvas canvas;
    canvas.shapes.push_back(std::make_unique<Circle>(2));
    auto box = std::make_unique<Box>();
    box->title = "lid";
    box->layer = 7;
    canvas.shapes.push_back(std::move(box));
    auto ring = std::make_unique<Ring>();
    ring->layer = 1;
    ring->left = 2;
    ring->right = 3;
    canvas.shapes.push_back(std::move(ring));
    canvas.shapes.emplace_back();
    return canvas;
}

std::vector<int> areas(const World& world, Entity entity) {
    std::vector<int> found;
    for (const auto& shape : world.get<Canvas>(entity)->shapes) {
        found.push_back(shape == nullptr ? -1 : shape->area());
    }
    return found;
}

TEST_CASE("a pointer to a base comes back as the class that it pointed to", "[types]") {
    const Folder folder;
    World world(schema());
    const Entity entity = world.spawn(drawing(), Stamp{std::make_shared<Box>()});
    CHECK(to_string(*world.get(entity, "Canvas")) ==
          "{shapes: [{Circle: {layer: 0, radius: 2}}, {Box: {title: \"lid\", layer: 7, side: 2}}, "
          "{Ring: {layer: 1, left: 2, right: 3}}, null]}");
    for (const char* name : {"a.stele", "a.json"}) {
        stele::save(world, folder / name).value();
        World loaded(schema());
        loaded.restore(stele::load(folder / name).value()).value();
        CHECK(areas(loaded, entity) == std::vector{12, 4, 5, -1});
        CHECK(dynamic_cast<const Box&>(*loaded.get<Canvas>(entity)->shapes[1]).title == "lid");
        CHECK(loaded.get<Stamp>(entity)->shape->area() == 4);
        CHECK(loaded.full_snapshot().hash() == world.snapshot().hash());
    }
}

TEST_CASE("a base that can be made is saved too, and classes with no data need no macro",
          "[types]") {
    World world(schema());
    const Entity animal = world.spawn(Pet(std::make_unique<Animal>()));
    const Entity cat = world.spawn(Pet(std::make_unique<Cat>()));
    World loaded(schema());
    loaded.restore(world.snapshot()).value();
    CHECK(to_string(*loaded.get(animal, "Pet")) == "{value: {Animal: {}}}");
    CHECK(dynamic_cast<const Cat*>(loaded.get<Pet>(cat)->get()) != nullptr);

    auto dog = std::make_unique<Dog>();
    dog->owner = world.spawn_local();
    CHECK_THAT(misuse([&] { world.spawn(Pet(std::move(dog))); }), mentions("local entity"));
}

TEST_CASE("derived objects are diffed, patched, merged, queried and rolled back", "[types]") {
    World world(schema());
    const Entity entity = world.spawn(drawing());
    const Snapshot base = world.snapshot();
    // Not even an edit: the object is not const behind a const component.
    static_cast<Circle&>(*world.get<Canvas>(entity)->shapes[0]).radius = 3;
    const Snapshot ours = world.snapshot();
    world.restore(base).value();
    CHECK(areas(world, entity) == std::vector{12, 4, 5, -1});
    CHECK(world.set_field(entity, "Canvas", "shapes[1].Box.side", 5));
    CHECK_FALSE(world.set_field(entity, "Canvas", "shapes[1].Circle.radius", 5));
    CHECK(world.set_field(entity, "Canvas", "shapes[2]",
                          Value::object({{"Circle", Value::object({{"radius", 1}})}})));
    CHECK(world.get_field(entity, "Canvas", "shapes[1].Box.side") == Value(5));
    const Snapshot theirs = world.snapshot();

    const stele::Diff changes = stele::diff(base, ours);
    CHECK_THAT(to_text(changes), mentions("shapes[0].Circle.radius"));
    const auto listed = stele::changes_from_json(to_json(changes)).value();
    CHECK(stele::patch(base, listed).value().hash() == ours.hash());
    world.restore(stele::merge(base, ours, theirs).value().world.value()).value();
    CHECK(areas(world, entity) == std::vector{27, 25, 3, -1});
#ifndef STELE_NO_SQLITE
    const auto rows = stele::sql(ours, "select shapes ->> '$[0].Circle.radius' r from Canvas");
    CHECK_THAT(to_csv(rows.value()), mentions("3"));
#endif
}

TEST_CASE("derived classes can point to their base, as in a behaviour tree", "[types]") {
    const Schema types = Schema().component<Brain>("Brain");
    auto inner = std::make_shared<Sequence>();
    inner->children.push_back(std::make_unique<Wait>(10));
    auto invert = std::make_unique<Invert>();
    invert->child = inner;
    auto root = std::make_unique<Sequence>();
    root->children.push_back(std::make_unique<Act>());
    root->children.push_back(std::move(invert));
    World world(types);
    const Entity entity = world.spawn(Brain{std::move(root), std::make_shared<Wait>(7)});

    World loaded(types);
    loaded.restore(stele::from_json(to_json(world.snapshot())).value()).value();
    CHECK(loaded.get<Brain>(entity)->root->leaves() == 11);
    CHECK(loaded.get<Brain>(entity)->pause->ticks == 7);
    CHECK(loaded.full_snapshot().hash() == world.snapshot().hash());

    const std::string path = "root.Sequence.children[1].Invert.child.Sequence.children[0]";
    CHECK(world.set_field(entity, "Brain", path + ".Wait", 20));
    CHECK(world.get<Brain>(entity)->root->leaves() == 21);
    CHECK(inner->leaves() == 10);

    struct Stray : Act {};
    inner->children[0] = std::make_unique<Stray>();
    auto& top = static_cast<Sequence&>(*world.edit<Brain>(entity)->root);
    static_cast<Invert&>(*top.children[1]).child = inner;
    CHECK_THAT(failure(stele::to_bytes(world)), mentions("Brain." + path) && mentions("Stray"));
}

TEST_CASE("an object of a class that is not listed is an error, and is never sliced", "[types]") {
    const Folder folder;
    World world(schema());
    world.spawn(drawing());
    const Entity entity = world.spawn(drawing());
    const Snapshot good = world.snapshot();
    stele::SaveSlots slots(folder / "slots");
    slots.save("a", world).value();
    stele::save(world, folder / "a.stele").value();
    const std::string old_file = folder.read("a.stele");

    world.edit<Canvas>(entity)->shapes[2] = std::make_unique<Dented>();
    const std::string told =
        "Canvas.shapes[2] of " + to_string(entity) + ": it points to an object";
    CHECK_THAT(failure(stele::save(world, folder / "a.stele")),
               mentions(told) && mentions("pointers::Dented") && mentions("STELE_DERIVED(Shape"));
    CHECK(folder.read("a.stele") == old_file);
    CHECK_THAT(failure(stele::to_bytes(world)), mentions(told));
    CHECK_THAT(failure(slots.save("a", world)), mentions(told));
    CHECK_THAT(failure(slots.save_in_background("a", world).wait()), mentions(told));
    CHECK(slots.load("a").value().snapshot.hash() == good.hash());
    CHECK_THAT(failure(world.check()), mentions(told));
    CHECK_THAT(misuse([&] { (void)world.snapshot(); }), mentions(told));
    CHECK_THAT(misuse([&] { (void)world.get(entity, "Canvas"); }), mentions("Canvas.shapes[2]"));

    world.restore(good).value();
    CHECK(world.snapshot().hash() == good.hash());
}

TEST_CASE("a snapshot that fails leaves the page to be read again", "[types]") {
    World world(schema(), {.check_stale_writes = false, .snapshots_end_references = true});
    world.edit_resource<Stamp>().shape = std::make_shared<Dented>();
    for (int attempt = 0; attempt < 3; ++attempt) {
        CHECK_THAT(misuse([&] { (void)world.snapshot(); }), mentions("Seal.shape: it points"));
    }
}

TEST_CASE("derived classes are migrated by name, with their defaults", "[types]") {
    using stele::Type;
    const Type number = stele::TypeKind::i32;
    const Type old_shape = Type::variant(
        {{"Donut", Type::structure({{"left", number}})}, {"Box", Type::structure({})}});
    Schema old;
    old.component("Stamp", Type::structure({{"shape", Type::optional(old_shape)}}));
    old.component(
        "Model", Type::structure({{"mesh", Type::optional(Type::structure(
                                               {{"points", Type::list(stele::TypeKind::i16)}}))}}));
    World before(old);
    const auto one = [](const char* name, const Value& value) {
        return Value::object({{name, value}});
    };
    const Entity ring = before.spawn();
    const Entity box = before.spawn();
    before.set(ring, "Stamp", one("shape", one("Donut", one("left", 6))));
    before.set(box, "Stamp", one("shape", one("Box", Value::object({}))));
    before.set(box, "Model", one("mesh", one("points", Value::list({8}))));

    World world(schema().set_version(1));
    world.restore(before.snapshot()).value();
    CHECK(world.get<Stamp>(ring)->shape->area() == 6);
    CHECK(world.get<Stamp>(box)->shape->area() == 4);
    CHECK(to_string(*world.get(box, "Model")) == "{mesh: {points: [8], lod: 5}}");
    CHECK(cube->points == std::vector{1, 2});
}

TEST_CASE("nothing writes through a pointer to const", "[types]") {
    World world(schema());
    const auto circle = std::make_shared<const Circle>(2);
    const Entity entity =
        world.spawn(Model{std::make_shared<const Mesh>(Mesh{{7}, 1, 0})}, Stamp{circle});
    const Snapshot before = world.snapshot();

    world.set(entity, Model{});
    CHECK(world.set_field(entity, "Model", "mesh.points[1]", 20));
    CHECK(world.set_field(entity, "Stamp", "shape.Circle.radius", 3));
    CHECK(world.get<Model>(entity)->mesh->points == std::vector{1, 20});
    CHECK(world.get<Stamp>(entity)->shape->area() == 27);
    CHECK(circle->radius == 2);

    for (const bool keep : {false, true}) {
        world.set(entity, Model{});
        world.restore(before, {.keep_transient = keep}).value();
        CHECK(world.get<Model>(entity)->mesh->points == std::vector{7});
    }
    CHECK(cube->points == std::vector{1, 2});
    CHECK(cube->lod == 5);
    CHECK(cube->handle == 9);
}

TEST_CASE("a restore keeps the pointers to const that have the saved value", "[types]") {
    const auto text = std::make_shared<const std::string>("shared");
    const auto circle = std::make_shared<const Circle>(2);
    for (const bool keep : {false, true}) {
        World world(schema().component<Terrain>("Terrain"));
        const auto spawn = [&] {
            return world.spawn(Label{text, nullptr}, Model{}, Terrain{{}, text});
        };
        const Entity changed = spawn();
        const Entity moved = spawn();
        const Entity untouched = spawn();
        world.edit_resource<Stamp>().shape = circle;
        const Snapshot before = world.snapshot();

        const auto other = std::make_shared<const std::string>("other");
        world.edit<Label>(changed)->text = other;
        world.edit<Terrain>(changed)->tiles = other;
        world.edit_resource<Stamp>().shape = circle;
        world.add<Stamp>(moved);
        spawn();
        world.restore(before, {.keep_transient = keep}).value();
        CHECK(world.full_snapshot().hash() == before.hash());
        CHECK(*other == "other");
        CHECK(world.resource<Stamp>().shape == circle);
        for (const Entity entity : {moved, untouched}) {
            CHECK(world.get<Label>(entity)->text == text);
            CHECK((world.get<Model>(entity)->mesh == cube) == keep);
            CHECK(world.get<Model>(entity)->mesh->handle == (keep ? 9 : 0));
        }
    }
}

TEST_CASE("a row with a paged list keeps its pointer to const too", "[types]") {
    World world(Schema().component<Terrain>("Terrain"));
    const auto tiles = std::make_shared<const std::string>("grass");
    const Entity entity = world.spawn(Terrain{{}, tiles});
    const Snapshot before = world.snapshot();
    world.edit<Terrain>(entity)->cells.push_back(1);
    world.restore(before).value();
    CHECK(world.get<Terrain>(entity)->tiles == tiles);
    CHECK(world.full_snapshot().hash() == before.hash());
}

TEST_CASE("two keys that would be saved alike fail the save", "[types]") {
    World world(Schema().component<Known>("Known"));
    world.spawn(Known{});
    const Entity entity = world.spawn(Known{{std::make_shared<int>(1), std::make_shared<int>(1)}});
    const std::string told = "Known.numbers of " + to_string(entity) + ": two keys";
    CHECK_THAT(failure(stele::to_bytes(world)), mentions(told));
    CHECK_THAT(misuse([&] { (void)world.snapshot(); }), mentions(told));
}

TEST_CASE("pointers to const are tracked by page", "[types]") {
    World world(schema(), {.check_stale_writes = false});
    const auto text = std::make_shared<std::string>("shared");
    const Entity entity = world.spawn(Label{text, std::make_unique<const int>(4)});
    const Snapshot before = world.snapshot();
    world.spawn(Stamp{});
    world.restore(before).value();
    CHECK(world.get<Label>(entity)->text == text);

    // Only this write, which breaks the promise of const, shows that the page is not read.
    *text = "changed";
    CHECK(world.snapshot().hash() == before.hash());
    World loaded(schema());
    loaded.restore(world.full_snapshot()).value();
    CHECK(to_string(*loaded.get(entity, "Label")) == "{text: \"changed\", size: 4}");
}

} // namespace test::pointers
