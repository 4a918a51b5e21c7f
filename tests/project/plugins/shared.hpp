// What the host and its plugins have in common.
#pragma once

#include <stele/stele.hpp>

#include <memory>

/// Its control block is the code of whichever library made it.
struct Text {
    std::shared_ptr<const std::string> held;
};
template <> struct stele::Adapter<Text> {
    static constexpr bool depends_only_on_value = true;
    static std::string save(const Text& text, Context) { return text.held ? *text.held : ""; }
    static Result<Text> load(const std::string& text, Context) {
        return Text{std::make_shared<const std::string>(text)};
    }
};

/// The host declares it, and plugins only use it.
struct Label {
    Text text;
    int texture = -1;
    std::shared_ptr<const int> rank{};
};
STELE_FIELDS(Label, text, transient(texture), rank);

/// Any of them may declare it.
struct Gold {
    int coins = 0;
    Text mint;
};
STELE_FIELDS(Gold, coins, mint);

/// Each library has its own virtual functions and `type_info` for these.
struct Charm {
    virtual ~Charm() = default;
    [[nodiscard]] virtual int power() const = 0;
};
struct Ward : Charm {
    [[nodiscard]] int power() const override { return strength; }
    int strength = 4;
};
STELE_FIELDS(Ward, strength);
STELE_DERIVED(Charm, Ward);
using Amulet = std::shared_ptr<const Charm>;

/// What a plugin's `declare` is to do.
enum class Declare {
    magic,
    /// Only `Gold`, in a module of that name.
    shop,
    /// The types of `magic`, in another module.
    rival,
    without_curse,
    only_curse,
    failing_migration,
    failing_adapter,
};

struct PluginCalls {
    stele::Result<void> (*declare)(stele::World& world, Declare what);
    /// Gives `wizard` one of everything, and pairs to `other`.
    void (*equip)(stele::World& world, stele::Entity wizard, stele::Entity other);
    void (*pay)(stele::World& world, stele::Entity entity);
    /// What C++ code sees of an entity.
    std::string (*look)(stele::World& world, stele::Entity entity);
    void (*observe)(stele::World& world, int& count);
    void (*fill)(stele::Template& made);
    void (*record)(stele::Commands& commands);
    void (*add_input)(stele::Step& step);
    Amulet (*forge)();
};
