#include "world/commands/queue.hpp"

namespace stele::detail {

void* Queue::allocate_bytes(std::size_t size, std::size_t alignment) {
    size = std::max<std::size_t>(size, 1);
    for (;; ++block_, used_ = 0) {
        if (block_ == blocks_.size()) {
            const std::size_t bytes =
                std::max(size + alignment, std::size_t{1024} << std::min<std::size_t>(block_, 10));
            blocks_.push_back({allocate(bytes, alignof(std::max_align_t)), bytes});
        }
        void* at = blocks_[block_].memory.get() + used_;
        std::size_t left = blocks_[block_].size - used_;
        if (std::align(alignment, size, at, left) != nullptr) {
            used_ = blocks_[block_].size - left + size;
            return at;
        }
    }
}

SpawnRequest* Queue::keep_request(const SpawnRequest& request) {
    const std::size_t count = request.parts.size();
    auto* parts = static_cast<Part*>(allocate_bytes(count * sizeof(Part), alignof(Part)));
    for (std::size_t i = 0; i < count; ++i) {
        const Part& part = request.parts[i];
        ::new (parts + i)
            Part{part.type, keep_object(part, request.index),
                 part.target == nullptr ? nullptr : keep(target_of(part, request.index))};
    }
    return keep(SpawnRequest{{parts, count}, request.ids});
}

const Command& Queue::push(Command command) {
    if (command.op == Command::Op::spawn) {
        command.object = keep_request(command.request());
    } else if (command.op == Command::Op::call) {
        command.object = keep(std::move(*static_cast<std::function<void()>*>(command.object)));
    } else if (command.puts()) {
        command.object = keep_object({command.type, command.object}, 0);
    }
    if (command.placement != nullptr) command.placement = keep(*command.placement);
    return commands_.emplace_back(command);
}

void Queue::dispose_until(std::size_t count) {
    const auto destroy = [](const TypeData& type, void* object) {
        const ObjectType& objects = live(type).objects;
        if (objects.size() != 0) objects.destroy(static_cast<std::byte*>(object), 1);
    };
    while (disposed_ < count) {
        const Command command = commands_[disposed_++];
        if (command.op == Command::Op::spawn) {
            for (const Part& part : command.request().parts) destroy(*part.type, part.object);
        } else if (command.op == Command::Op::call) {
            std::destroy_at(static_cast<std::function<void()>*>(command.object));
        } else if (command.puts()) {
            destroy(*command.type, command.object);
        }
    }
}

} // namespace stele::detail
