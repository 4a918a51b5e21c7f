#include "world/queue.hpp"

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

void* Queue::keep_object(const Part& part, std::size_t index) {
    const ObjectType& type = live(*part.type).objects;
    auto* kept = static_cast<std::byte*>(allocate_bytes(type.size(), type.alignment()));
    construct_from(part, index, kept, 1);
    return kept;
}

Birth* Queue::keep_birth(const Birth& birth) {
    const std::size_t count = birth.parts.size();
    auto* parts = static_cast<Part*>(allocate_bytes(count * sizeof(Part), alignof(Part)));
    for (std::size_t i = 0; i < count; ++i) {
        const Part& part = birth.parts[i];
        ::new (parts + i)
            Part{part.type, keep_object(part, birth.index),
                 part.target == nullptr ? nullptr : keep(target_of(part, birth.index))};
    }
    return keep(Birth{{parts, count}, birth.ids});
}

const Command& Queue::push(Command command) {
    if (command.op == Command::Op::spawn) {
        command.object = keep_birth(command.birth());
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
            for (const Part& part : command.birth().parts) destroy(*part.type, part.object);
        } else if (command.op == Command::Op::call) {
            std::destroy_at(static_cast<std::function<void()>*>(command.object));
        } else if (command.puts()) {
            destroy(*command.type, command.object);
        }
    }
}

void Queue::clear() {
    while (disposed_ != commands_.size()) dispose_until(commands_.size());
    commands_.clear();
    disposed_ = 0;
    block_ = 0;
    used_ = 0;
}

} // namespace stele::detail
