/// @file
/// Reading a relation's events at a time of your choice.
#pragma once

#include <stele/detail/raw_event.hpp>

namespace stele {

class World;

namespace detail {
std::size_t count_unread(const TypeData& reader);
/// Moves the oldest unread event into `raw`. Returns false if there is none.
bool read_next(WorldData& world, TypeData& reader, RawEvent& raw);
} // namespace detail

/// A queue of one relation's events. Declare it with `Schema::reader`, and get this handle from
/// `World::reader`. The handle is valid as long as its world.
///
/// A reader sees each addition, change and removal of a pair once, in order. Its unread events are
/// saved with the world.
template <class R> class Reader {
  public:
    /// The number of unread events.
    [[nodiscard]] std::size_t size() const { return detail::count_unread(*reader_); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// Removes and returns the oldest unread event, if there is one.
    std::optional<Event<R>> next() {
        detail::RawEvent raw;
        if (!detail::read_next(*world_, *reader_, raw)) return std::nullopt;
        return detail::event_of<R>(raw);
    }

    /// Calls `visit(const Event<R>&)` for each event that is unread when the call starts. `visit`
    /// may change the world. Any events that it causes wait for the next call.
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
