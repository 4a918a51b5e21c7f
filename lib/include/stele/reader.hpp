#pragma once

#include <stele/detail/raw_event.hpp>

namespace stele {

class World;

namespace detail {
std::size_t count_unread(const TypeData& reader);
/// False when there is nothing to read.
bool read_next(WorldData& world, TypeData& reader, RawEvent& raw);
} // namespace detail

/// A handle to one of the schema's readers, valid as long as its world. It sees every added,
/// changed or removed pair of its relation once and in order. What it has yet to see is saved.
template <class R> class Reader {
  public:
    /// How many events are unread.
    [[nodiscard]] std::size_t size() const { return detail::count_unread(*reader_); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// Reads the oldest event.
    std::optional<Event<R>> next() {
        detail::RawEvent raw;
        if (!detail::read_next(*world_, *reader_, raw)) return std::nullopt;
        return detail::event_of<R>(raw);
    }

    /// Reads the events that are unread now. `visit` may change the world; the events that this
    /// causes wait for the next call.
    template <class Visit> void drain(Visit&& visit) {
        constexpr bool fits = std::is_invocable_v<Visit&, const Event<R>&>;
        static_assert(fits, "stele: a reader's callback takes (const stele::Event<R>&)");
        for (std::size_t left = size(); left != 0; --left) {
            const std::optional<Event<R>> event = next();
            if (!event) return;
            if constexpr (fits) visit(*event);
        }
    }

  private:
    friend class World;
    explicit Reader(detail::WorldData& world, detail::TypeData& reader)
        : world_(&world), reader_(&reader) {}

    detail::WorldData* world_;
    detail::TypeData* reader_;
};

} // namespace stele
