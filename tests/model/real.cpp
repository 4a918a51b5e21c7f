// The world's life, its snapshots, and those who watch it.
#include "model/real.hpp"

namespace model {
namespace {

Notice notice_of(const stele::PairEvent& event) {
    return {type_of(*event.relation), event.source, event.target, event.kind, event.cause};
}

template <class R> Notice notice_of(const stele::Event<R>& event) {
    Notice notice = notice_of(static_cast<const stele::PairEvent&>(event));
    if (event.payload) notice.n = datum_of(*event.payload).n;
    return notice;
}

template <class Use> auto with_reader(stele::World& world, std::size_t reader, const Use& use) {
    const char* name = readers[reader].name;
    if (readers[reader].relation == likes) return use(world.reader<Likes>(name));
    return use(world.reader(name));
}

stele::ObserverId observe_any(stele::World& world, Hook hook, const Listener& listener) {
    const auto on_component = [listener](Entity entity, const stele::Declaration& type) {
        listener({type_of(type), entity});
    };
    switch (hook) {
    case Hook::add: return world.on_add(on_component);
    case Hook::remove: return world.on_remove(on_component);
    case Hook::restore: return world.on_restore([listener] { listener({}); });
    case Hook::pair:
        return world.on_pair(
            [listener](const stele::PairEvent& event) { listener(notice_of(event)); });
    default:
        return world.on_despawn([listener](const stele::DespawnEvent& event) {
            Notice notice{{}, event.entity, event.target};
            if (event.relation != nullptr) notice.type = type_of(*event.relation);
            listener(notice);
        });
    }
}

stele::ObserverId observe_one(stele::World& world, Hook hook, Type type, const Listener& listener) {
    if (hook == Hook::pair) {
        const auto on_pair = [listener](const auto& event) { listener(notice_of(event)); };
        if (type == likes) return world.on_pair<Likes>(on_pair);
        return world.on_pair(info[type].name, on_pair);
    }
    if (type == bag) {
        const auto typed = [listener](Entity entity, const Bag& held) {
            listener({.type = bag, .entity = entity, .n = held.n});
        };
        return hook == Hook::add ? world.on_add<Bag>(typed) : world.on_remove<Bag>(typed);
    }
    const char* name = info[type].name;
    const auto named = [&world, listener, type, name](Entity entity) {
        Notice notice{type, entity};
        if (!info[type].tag) notice.n = datum_of(world.get(entity, name).value()).n;
        listener(notice);
    };
    return hook == Hook::add ? world.on_add(name, named) : world.on_remove(name, named);
}

} // namespace

Real::Real(const Setup& setup, std::filesystem::path folder)
    : setup_(setup), folder_(std::move(folder)), world_(make_world(setup.seed)), buffer_(world_) {}

stele::World Real::make_world(std::uint32_t order) {
    // Checking for stale writes would mend the very marks that this test is to find missing.
    return stele::World(setup_.schema(extended_, order),
                        {.max_entities = setup_.max_entities,
                         .check_stale_writes = false,
                         .threads = 3,
                         .jobs = setup_.threaded ? nullptr : &jobs_});
}

void Real::renew(std::uint32_t order) {
    buffer_.reset();
    observers_.clear();
    clock_ = nullptr;
    world_ = make_world(order);
    buffer_.emplace(world_);
}

void Real::extend() {
    world_.extend(setup_.schema(true, 0)).value();
    extended_ = true;
}

std::uint64_t Real::snapshot(std::size_t slot, Trip trip) {
    const std::filesystem::path file = folder_ / (trip == Trip::json_file ? "a.json" : "a.stele");
    stele::Snapshot& kept = saved_[slot];
    switch (trip) {
    case Trip::none: kept = world_.snapshot(); break;
    case Trip::binary: kept = stele::from_bytes(*to_bytes(world_.snapshot())).value(); break;
    case Trip::json: kept = stele::from_json(to_json(world_.snapshot())).value(); break;
    default:
        (trip == Trip::json_file ? stele::save(world_.snapshot(), file) : stele::save(world_, file))
            .value();
        kept = stele::load(file).value();
    }
    return kept.hash();
}

void Real::restore(std::size_t slot, bool keep_transient) {
    // A copy, since a hook may take another snapshot.
    world_.restore(stele::Snapshot(saved_[slot]), {.keep_transient = keep_transient}).value();
}

std::optional<Notice> Real::next(std::size_t reader) {
    return with_reader(world_, reader, [](auto events) {
        const auto event = events.next();
        return event ? std::optional(notice_of(*event)) : std::nullopt;
    });
}

void Real::drain(std::size_t reader, const Listener& listener) {
    with_reader(world_, reader, [&](auto events) {
        events.drain([&](const auto& event) { listener(notice_of(event)); });
    });
}

std::uint64_t Real::observe(Hook hook, std::optional<Type> type, Listener listener) {
    observers_.push_back(type ? observe_one(world_, hook, *type, listener)
                              : observe_any(world_, hook, listener));
    return observers_.size() - 1;
}

bool Real::forget(std::uint64_t observer) { return world_.remove_observer(observers_[observer]); }

} // namespace model
