// Structural changes that wait. A queue owns all that its commands point at, and none of that moves
// until the queue is cleared, so a queued spawn's components can be edited where they lie.
#pragma once

#include "world/storage/live_type.hpp"

#include <stele/relation.hpp>

#include <functional>

namespace stele::detail {

struct SpawnRequest {
    std::span<const Part> parts;
    Ids ids = Ids::saved;
    /// Which of its objects each part gives.
    std::size_t index = 0;
};

struct Command {
    enum class Op : std::uint8_t {
        spawn,
        despawn,
        // Of a component or a pair.
        add,
        set,
        remove,
        // Of pairs.
        move,
        remove_targets,
        remove_sources,
        clear,
        call,
    };

    Op op;
    LiveType* type = nullptr;
    /// A pair's source. Null for a spawn that has no id yet.
    Entity entity{};
    Entity target{};
    /// A component to move from, a payload, a `SpawnRequest`, or a function to call.
    void* object = nullptr;
    const Placement* placement = nullptr;

    [[nodiscard]] bool puts() const { return op == Op::add || op == Op::set; }
    [[nodiscard]] SpawnRequest& request() const { return *static_cast<SpawnRequest*>(object); }
};

class Queue : NonCopyable {
  public:
    ~Queue() { clear(); }

    [[nodiscard]] bool empty() const { return commands_.empty(); }
    [[nodiscard]] std::span<const Command> commands() const { return commands_; }

    /// Moves or copies what the command points at, and returns it as it is kept.
    const Command& push(Command command);
    /// Memory that lasts until `clear`.
    void* allocate_bytes(std::size_t size, std::size_t alignment);
    /// Destroys what the first `count` commands own. Destructors may add commands.
    void dispose_until(std::size_t count);

    /// Keeps the memory.
    void clear() {
        while (disposed_ != commands_.size()) dispose_until(commands_.size());
        commands_.clear();
        disposed_ = 0;
        block_ = 0;
        used_ = 0;
        recording.reset();
    }

    /// Of a command buffer: `CommandRunner::restores` when its first command was recorded.
    std::uint64_t begun_at = 0;
    /// Of a command buffer that has commands: a share in what counts such buffers.
    std::shared_ptr<const void> recording;

  private:
    struct Block {
        AlignedBytes memory;
        std::size_t size;
    };
    template <class T> T* keep(T value) {
        return ::new (allocate_bytes(sizeof(T), alignof(T))) T(std::move(value));
    }
    void* keep_object(const Part& part, std::size_t index) {
        const ObjectType& type = live(*part.type).objects;
        auto* kept = static_cast<std::byte*>(allocate_bytes(type.size(), type.alignment()));
        construct_from(part, index, kept, 1);
        return kept;
    }
    SpawnRequest* keep_request(const SpawnRequest& request);

    std::vector<Command> commands_;
    std::size_t disposed_ = 0;
    std::vector<Block> blocks_;
    /// The block being filled, and how much of it is.
    std::size_t block_ = 0;
    std::size_t used_ = 0;
};

} // namespace stele::detail
