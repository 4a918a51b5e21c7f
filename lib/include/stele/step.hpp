#pragma once

#include <stele/convert.hpp>
#include <stele/snapshot.hpp>
#include <stele/tick.hpp>
#include <stele/world_ref.hpp>

#include <array>

namespace stele {

/// How the world stood at a labelled place inside a tick.
struct Checkpoint {
    std::string label;
    std::uint64_t hash = 0;
    /// If it was kept.
    std::optional<Snapshot> world{};
};

/// What `Step::checkpoint` keeps. A hash is enough to name the system that went wrong, and a world
/// also shows what that system did.
enum class Checkpoints : std::uint8_t { off, hashes, worlds };

template <class T> struct PlayerInput {
    PlayerId player = 0;
    T value;
};

namespace detail {

struct StepAccess;

/// A C++ type that should be one of a schema's inputs.
struct InputType {
    TypeKey key;
    const Binding* binding = nullptr;
    std::string_view signature;

    template <class T> static InputType of() {
        return {type_key<T>(), &binding_of<T>(), detail::signature<T>()};
    }
    /// A `UsageError` unless it is just one of them.
    [[nodiscard]] const std::string& name_in(const Schema& schema) const;
};

} // namespace detail

/// One tick as the game plays it: the inputs that go in, and the checkpoints on the way. A game
/// whose tick is a function of a world and a step can be recorded, re-simulated and sync-tested as
/// it is.
///
/// An input's type must be declared in the world's schema. The world must outlive the step.
class Step {
  public:
    explicit Step(WorldRef world, Checkpoints keep = Checkpoints::worlds)
        : world_(world), keep_(keep) {}

    /// A player can have any number, and they keep their order. Players go by number, whoever was
    /// added first, so that every peer has the same step.
    template <class T> Step& add(const T& input, PlayerId player = 0) {
        if (hold(detail::InputType::of<T>(), &input, player)) return *this;
        return add(RecordedInput{name_of<T>(), to_value(input, context()), player});
    }
    /// By name. Fields that the value leaves out are zero.
    Step& add(const RecordedInput& input);

    /// The step's only one of this type, or a player's first. The error is `not_found` if there is
    /// none, and `invalid` if there are several and no player is named.
    template <class T> Result<T> input(std::optional<PlayerId> player = {}) const {
        if constexpr (!detail::Large<T>) {
            if (T held{}; read_held(detail::InputType::of<T>(), &held, player)) return held;
        }
        const Result<Value> value = find(name_of<T>(), player);
        if (!value) return value.error();
        return from_value<T>(*value, context());
    }
    /// Every player's of this type. It fails only if an adapter does.
    template <class T> Result<std::vector<PlayerInput<T>>> inputs() const {
        const std::string& name = name_of<T>();
        std::vector<PlayerInput<T>> found;
        for (const RecordedInput& one : inputs()) {
            if (one.type != name) continue;
            Result<T> value = from_value<T>(one.value, context());
            if (!value.has_value()) return value.error();
            if constexpr (detail::Large<T> && std::is_move_assignable_v<T>) {
                found.emplace_back().player = one.player;
                found.back().value = std::move(*value);
            } else {
                found.push_back({one.player, std::move(*value)});
            }
        }
        return found;
    }
    [[nodiscard]] std::vector<RecordedInput> inputs() const;

    /// To be called after a system has run, with its name. It takes a snapshot of the world, unless
    /// checkpoints are off.
    void checkpoint(std::string_view label);
    [[nodiscard]] std::span<const Checkpoint> checkpoints() const { return checkpoints_; }

  private:
    friend struct detail::StepAccess;

    template <class T> [[nodiscard]] const std::string& name_of() const {
        return detail::InputType::of<T>().name_in(schema());
    }
    [[nodiscard]] const Schema& schema() const;
    [[nodiscard]] Context context() const;
    Result<Value> find(const std::string& type, std::optional<PlayerId> player) const;
    /// Each is false if the input has to go through a `Value`.
    bool hold(const detail::InputType& type, const void* object, PlayerId player);
    bool read_held(const detail::InputType& type, void* object,
                   std::optional<PlayerId> player) const;

    /// A small input of plain numbers, which is kept as it is so that a tick need not allocate.
    struct Held {
        detail::InputType type{};
        PlayerId player = 0;
        alignas(8) std::array<std::byte, 64> object{};
    };

    WorldRef world_;
    Checkpoints keep_;
    /// All the inputs are in one of these two, in their order.
    std::array<Held, 8> held_{};
    std::size_t held_count_ = 0;
    std::vector<RecordedInput> inputs_;
    std::vector<Checkpoint> checkpoints_;
};

/// The game's tick.
using Play = std::function<void(World&, Step&)>;

namespace detail {

/// What the game's tick is given.
inline World& played_state(World& world) { return world; }
template <std::derived_from<Bridge> B> auto& played_state(B& bridge) {
    if constexpr (requires { bridge.state(); }) {
        return bridge.state();
    } else {
        return bridge;
    }
}

/// A world or a bridge, and the tick that plays in it.
struct Game {
    WorldRef world;
    std::function<void(Step&)> play;

    /// `play` is copied, so a reference to one has to be wrapped.
    template <class W, class P> static Game of(W& world, P play) {
        return {world,
                [&world, tick = std::move(play)](Step& step) { tick(played_state(world), step); }};
    }
};

} // namespace detail

/// The tick of a game that `W` holds. For a `World` it is `Play`. For a `Bridge`, its first
/// argument is what the bridge's `state()` returns, such as an `entt::registry`.
template <class W>
using PlayOf = std::function<void(decltype(detail::played_state(std::declval<W&>())), Step&)>;

} // namespace stele
