/// @file
/// The inputs and checkpoints of one tick.
#pragma once

#include <stele/convert.hpp>
#include <stele/snapshot.hpp>
#include <stele/tick.hpp>
#include <stele/world_ref.hpp>

#include <array>

namespace stele {

/// The state of the world at a labelled point inside a tick; see `Step::checkpoint`.
struct Checkpoint {
    std::string label;
    std::uint64_t hash = 0;
    /// The world at that point, if it was kept.
    std::optional<Snapshot> world{};
};

/// What `Step::checkpoint` keeps. Hashes are enough to name the system that went wrong. Worlds also
/// show what that system did.
enum class Checkpoints : std::uint8_t { off, hashes, worlds };

/// An input and the player that it came from, as `Step::inputs` returns it.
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
    /// Returns the input's name. Throws `UsageError` unless exactly one input has this C++ type.
    [[nodiscard]] const std::string& name_in(const Schema& schema) const;
};

} // namespace detail

/// Passes one tick's inputs to the game, and collects the tick's checkpoints. Write the game's tick
/// as a function of a world and a `Step`. You can then record, re-simulate and sync-test the game
/// without changing that function.
///
/// The world's schema must declare each input's type. The world must outlive the step.
class Step {
  public:
    /// Makes a step with no inputs. `keep` decides what each `checkpoint` stores.
    explicit Step(WorldRef world, Checkpoints keep = Checkpoints::worlds)
        : world_(world), keep_(keep) {}

    /// Adds an input from a player. A player can have any number of inputs, which keep their order.
    /// Players are sorted by number, whichever was added first, so every peer builds the same step.
    template <class T> Step& add(const T& input, PlayerId player = 0) {
        if (hold(detail::InputType::of<T>(), &input, player)) return *this;
        return add(RecordedInput{name_of<T>(), to_value(input, context()), player});
    }
    /// Adds an input by the name of its type. Fields that the value omits are zero.
    Step& add(const RecordedInput& input);

    /// Returns the step's only input of type `T`, or the first from `player` if you name one.
    ///
    /// Fails with `ErrorCode::not_found` if there is none, and with `ErrorCode::invalid` if there
    /// are several and no player is named.
    template <class T> Result<T> input(std::optional<PlayerId> player = {}) const {
        if constexpr (!detail::Large<T>) {
            if (T held{}; read_held(detail::InputType::of<T>(), &held, player)) return held;
        }
        const Result<Value> value = find(name_of<T>(), player);
        if (!value) return value.error();
        return from_value<T>(*value, context());
    }
    /// Returns every player's inputs of type `T`. It fails only if an adapter fails.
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
    /// Returns the inputs of all types, as dynamic values.
    [[nodiscard]] std::vector<RecordedInput> inputs() const;

    /// Marks a point inside the tick. Call it after each system, with the system's name. It takes a
    /// snapshot of the world, unless checkpoints are off.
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
    /// These return false if the input has to be converted to a `Value`.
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

/// The game's tick function, which advances a world by one tick.
using Play = std::function<void(World&, Step&)>;

namespace detail {

/// Returns the first argument for the game's tick function.
inline World& played_state(World& world) { return world; }
template <std::derived_from<Bridge> B> auto& played_state(B& bridge) {
    if constexpr (requires { bridge.state(); }) {
        return bridge.state();
    } else {
        return bridge;
    }
}

/// A world or a bridge, with the tick function that advances it.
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

/// The tick function of a game whose state is in a `W`. For a `World`, the first argument is the
/// world, so this is `Play`. For a `Bridge`, it is what the bridge's `state()` returns, such as an
/// `entt::registry`, or the bridge itself if it has no `state()`.
template <class W>
using PlayOf = std::function<void(decltype(detail::played_state(std::declval<W&>())), Step&)>;

} // namespace stele
