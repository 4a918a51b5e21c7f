// One reader's unread events. Each reader has a log of its own, so that neither its pages nor its
// memory depend on how far another has read.
//
// The events of a long log stay in the pages that first held them, and a snapshot gets a suffix of
// those: see shifted_rows.hpp. They are written again once half of the pages have been read.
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
        ++read_;
        if (unchanged_ != 0) --unchanged_;
        return log_.pop();
    }

    SectionRef capture(const Saver& saver);

    struct Rewrite {
        Column wanted{};
        /// How many of the first events go, and how many of the next stay.
        std::size_t dropped = 0;
        std::size_t kept = 0;
        /// What comes on either side of those.
        EventLog before{};
        EventLog after{};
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
    /// `previous` with the log in its rows from `first` on. The first `trusted` events are there.
    [[nodiscard]] Column write_events(const Saver& saver, const Column& previous, std::size_t first,
                                      std::size_t trusted) const;
    Result<EventLog> load_events(const Column& column, std::size_t first, std::size_t end,
                                 Loader& loader) const;

    EventLog log_;
    ShapeRef shape_;
    /// What was last captured or restored, and its section if that is known.
    Column base_;
    SectionRef captured_;
    /// How many events have been read since.
    std::size_t read_ = 0;
    std::size_t unchanged_ = 0;
};

} // namespace stele::detail
