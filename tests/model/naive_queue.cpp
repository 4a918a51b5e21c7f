// When commands run, and who is told of them.
#include "model/naive.hpp"

#include <algorithm>

namespace model {

bool Naive::hopeless(const Command& command) const {
    if (command.op == Op::clear) return false;
    if (command.op == Op::remove_sources) return !command.target;
    if (!alive(command.entity)) return true;
    if (command.op == Op::despawn || command.op == Op::remove_targets) return false;
    if (!info[command.type].relation) return false;
    return command.puts() ? !may_link(command) : !command.target;
}

Naive::Waiting Naive::waiting_for(const Command& command) {
    const auto own = std::make_shared<Datum>(command.datum);
    const auto work = [this, command, own] {
        Command edited = command;
        edited.datum = *own;
        run(edited);
    };
    return {work, {command.entity, command.target}, {{command, own}}};
}

void Naive::record(const Command& command, Queue& queue) {
    if (!hopeless(command)) queue.push_back(waiting_for(command));
}

bool Naive::names_buffered(const Entities& named) const {
    return std::ranges::any_of(buffer_, [&](const Waiting& waiting) {
        return waiting.spawned && std::ranges::count(named, waiting.spawned) != 0;
    });
}

bool Naive::postpone(const Waiting& waiting) {
    const auto unborn = [&](Entity entity) { return unborn_.contains(entity); };
    if (std::ranges::none_of(waiting.named, unborn)) return false;
    (names_buffered(waiting.named) ? buffer_ : queue_).push_back(waiting);
    return true;
}

std::size_t Naive::issue(const Command& command, Via via) {
    if (command.puts() && !info[command.type].transient() && alive(command.entity) &&
        (command.entity.is_local() || command.target.is_local())) {
        throw stele::UsageError("saved state names a local entity");
    }
    if (via == Via::buffer) {
        record(command, buffer_);
        return buffer_.size();
    }
    const std::size_t waits = command.op < Op::remove_targets ? queued : 0;
    if (names_buffered({command.entity, command.target})) {
        const auto changes_it = [&](const Waiting& waiting) {
            if (waiting.spawned || waiting.changes.empty()) return false;
            const Command& earlier = waiting.changes[0].first;
            return earlier.entity == command.entity && earlier.op != Op::despawn &&
                   earlier.type == command.type;
        };
        if (command.op == Op::set && state_.record(command.entity).values[command.type] &&
            std::ranges::none_of(buffer_, changes_it)) {
            return run(command);
        }
        record(command, buffer_);
        return hopeless(command) ? 0 : waits;
    }
    std::size_t count = 0;
    if (locks_ == 0) {
        operate([&] { count = run(command); });
    } else if (hopeless(command)) {
        return 0;
    } else if (command.puts() && !must_wait(command)) {
        count = run(command);
        dispatch();
    } else {
        record(command, queue_);
        catch_up();
        return waits;
    }
    return count;
}

void Naive::end_buffer(bool applying) {
    const Queue commands = std::exchange(buffer_, {});
    if (applying) {
        return locked([&] { queue_.insert(queue_.end(), commands.begin(), commands.end()); });
    }
    for (const Waiting& command : commands) {
        if (unborn_.erase(command.spawned) != 0) state_.free_slot(command.spawned);
    }
}

void Naive::share(Type /*relation*/, const std::vector<SharedWrite>& writes) {
    std::multimap<std::uint64_t, Command> by_job;
    for (const SharedWrite& write : writes) by_job.emplace(write.job, write.command);
    locked([&] {
        for (const auto& [job, command] : by_job) record(command, queue_);
    });
}

void Naive::locked(const std::function<void()>& body) {
    ++locks_;
    std::exception_ptr thrown;
    try {
        body();
    } catch (...) {
        thrown = std::current_exception();
    }
    if (locks_ == 1) {
        finish();
        const std::exception_ptr first = std::exchange(failure_, nullptr);
        if (!thrown) thrown = first;
    } else {
        catch_up();
    }
    --locks_;
    if (thrown) std::rethrow_exception(thrown);
}

void Naive::operate(const std::function<void()>& work) {
    locked([&] {
        in_operation_ = true;
        work();
        in_operation_ = false;
    });
}

void Naive::finish() {
    dispatch();
    in_operation_ = true;
    while (done_ != queue_.size()) {
        undo_trades();
        first_of_turn_ = first_own_ = queue_.size();
        const Waiting waiting = queue_[done_++];
        if (!postpone(waiting)) guard(waiting.work);
        dispatch();
    }
    in_operation_ = false;
    queue_.clear();
    effects_.clear();
    despawns_.clear();
    doomed_.clear();
    seen_ = done_ = first_of_turn_ = first_own_ = 0;
}

void Naive::guard(const std::function<void()>& work) {
    try {
        work();
    } catch (...) {
        if (!failure_) failure_ = std::current_exception();
    }
}

void Naive::tell_readers(const Notice& event) {
    for (std::size_t i = 0; i < readers.size(); ++i) {
        if (readers[i].relation != event.type || (readers[i].late && !extended_)) continue;
        state_.unread[i].push_back(event);
    }
}

std::optional<Notice> Naive::next(std::size_t reader) {
    std::deque<Notice>& events = state_.unread[reader];
    if (events.empty()) return std::nullopt;
    const Notice event = events.front();
    events.pop_front();
    return event;
}

void Naive::drain(std::size_t reader, const Listener& listener) {
    for (std::size_t left = state_.unread[reader].size(); left != 0; --left) {
        if (const std::optional<Notice> event = next(reader)) listener(*event);
    }
}

std::uint64_t Naive::observe(Hook hook, std::optional<Type> type, Listener listener) {
    observers_.emplace(last_observer_, Observer{hook, type, std::move(listener)});
    return last_observer_++;
}

bool Naive::forget(std::uint64_t observer) { return observers_.erase(observer) != 0; }

std::vector<std::uint64_t> Naive::observers_of(Hook hook, std::optional<Type> type) const {
    std::vector<std::uint64_t> ids;
    for (const auto& [id, observer] : observers_) {
        if (observer.hook == hook && observer.type == type) ids.push_back(id);
    }
    return ids;
}

void Naive::report(const Notice& event) {
    tell_readers(event);
    post(Hook::pair, event);
}

/// What nobody observes when it happens is not kept for an observer that comes later.
void Naive::post(Hook hook, const Notice& notice) {
    if (observers_of(hook, {}).empty() && observers_of(hook, notice.type).empty()) return;
    posted_.emplace_back(hook, notice);
}

void Naive::dispatch() {
    if (std::exchange(dispatching_, true)) return;
    while (!posted_.empty()) {
        const auto [hook, notice] = posted_.front();
        posted_.pop_front();
        tell(hook, notice);
    }
    dispatching_ = false;
}

void Naive::tell(Hook hook, const Notice& notice) {
    const auto call_all = [&](std::optional<Type> type) {
        for (const std::uint64_t id : observers_of(hook, type)) {
            if (!observers_.contains(id)) continue;
            catch_up();
            const std::size_t outer_first = std::exchange(first_own_, seen_);
            const bool goes = hook == Hook::despawn || hook == Hook::remove;
            const Notice outer_told =
                std::exchange(told_, {.type = hook == Hook::despawn ? std::nullopt : notice.type,
                                      .entity = notice.entity,
                                      .kind = goes ? Kind::removed : Kind::added});
            Notice told = notice;
            if (!type) {
                told.n.reset();
            } else if (hook != Hook::pair && !info[*type].tag) {
                // Only the observer of `Bag` is given the row. The others ask for it by name.
                told.n = *type == bag ? *number(bag, notice.entity)
                                      : visible(*type, notice.entity, {})->n;
            }
            const bool interrupts = std::exchange(in_operation_, false);
            guard([&, listener = observers_.at(id).listener] { listener(told); });
            if (interrupts) undo_trades();
            in_operation_ = interrupts;
            first_own_ = outer_first;
            told_ = outer_told;
        }
    };
    call_all({});
    if (hook != Hook::despawn) call_all(notice.type);
}

} // namespace model
