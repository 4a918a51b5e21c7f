// One reader's unread events. Each reader has a log of its own, so that neither its pages nor its
// memory depend on how far another has read.
#pragma once

#include "world/events/event_log.hpp"
#include "world/storage/live_column.hpp"

namespace stele::detail {

class LiveReader : public LiveType {
  public:
    LiveReader(const SchemaEntry& entry, Context world_context)
        : LiveType(entry, world_context), shape_(make_shape(SectionKind::unread, {declared})) {}

    [[nodiscard]] const EventLog& log() const { return log_; }
    /// How many of the first events are as the last capture has them.
    [[nodiscard]] std::size_t unchanged() const { return unchanged_; }

    void push(const EventLog::Entry& entry) { log_.push(entry); }
    EventLog::Entry pop() {
        unchanged_ = 0;
        return log_.pop();
    }

    SectionRef capture(const Saver& saver);

    struct Rewrite {
        Column wanted{};
        /// How many of the first events stay, and what follows them.
        std::size_t kept = 0;
        EventLog rest{};
    };
    Result<Rewrite> prepare(const Column& wanted, Loader& loader) const;
    void apply(const Rewrite& rewrite);

    /// The next restore makes every payload again.
    void forget() { unchanged_ = 0; }
    /// Its relation has moved to this object.
    void follow(const LiveType& moved) {
        relation = &moved;
        log_.retype(relation);
    }
    /// From a transient reader whose payloads have the same layout.
    void take_events(LiveReader& old) {
        std::swap(log_, old.log_);
        log_.retype(relation);
    }
    void swap_contents(LiveType& other) override;

    const LiveType* relation = nullptr;

  private:
    EventLog log_;
    ShapeRef shape_;
    SectionRef captured_;
    Column base_;
    std::size_t unchanged_ = 0;
};

} // namespace stele::detail
