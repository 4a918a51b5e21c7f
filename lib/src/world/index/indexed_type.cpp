#include "world/index/indexed_type.hpp"

#include "schema/field_path.hpp"

namespace stele::detail {

std::string LiveIndex::name() const { return join_path(owner.name, path); }

template <class Visit> void IndexedType::each_slot(const Visit& visit) const {
    for (std::uint32_t i = 1; i < storage_.main.locations.size(); ++i) visit(i);
    for (std::uint32_t i = 0; i < storage_.main.locals.size(); ++i) {
        visit(Entity::first_local_index + i);
    }
}

void IndexedType::detach() {
    for (LiveIndex* index : declared_) index->contents.reset();
    declared_.clear();
    type_ = nullptr;
    state_ = State::current;
}

void IndexedType::attach(LiveType& type, std::span<const DeclaredIndex> declared,
                         const std::shared_ptr<SpareLists>& spare_lists) {
    type_ = &type;
    name = type.name();
    unit_ = 16;
    for (const DeclaredIndex& each : declared) {
        const KeyReader probe(type.objects.plan(), *type.declared, each.path, type.context);
        const std::uint64_t layout = type.storable == nullptr ? 0 : layout_hash(probe.binding());
        auto known = std::ranges::find_if(all_, [&](const LiveIndex& index) {
            return index.path == each.path && index.layout == layout;
        });
        if (known == all_.end()) known = all_.emplace(known, *this, each.path, layout, spare_lists);
        const KeyReader& reader = known->contents.emplace(type, each).reader;
        declared_.push_back(&*known);
        if (reader.runs().empty()) unit_ = 0;
        for (const Plan::Run& run : reader.runs()) {
            while (unit_ != 0 && run.size % unit_ != 0) unit_ = unit_ == 4 ? 1 : unit_ / 2;
        }
    }
    // The game may hold a reference to any of them from before the type had an index.
    std::vector<Entity> holders;
    each_slot([&](std::uint32_t slot) {
        if (const auto [entity, object] = value_in(slot); object != nullptr) {
            holders.push_back(entity);
        }
    });
    hand_out(holders, 0);
}

LiveIndex* IndexedType::find(std::string_view path) {
    for (LiveIndex& index : all_) {
        if (index.path == path && (index.contents || is_being_replaced())) return &index;
    }
    return nullptr;
}

bool IndexedType::rows_are_whole() const {
    const LockMode mode = commands_.lock.mode.load(std::memory_order_relaxed);
    return mode == LockMode::normal ? !commands_.pending.in_operation()
                                    : mode != LockMode::replacing;
}

STELE_DETAIL_INLINE std::pair<Entity, void*> IndexedType::value_in(std::uint32_t slot) const {
    const bool local = slot >= Entity::first_local_index;
    const Locations& slots = local ? storage_.main.locals : storage_.main.locations;
    const std::size_t at = slot - (local ? Entity::first_local_index : 0);
    if (at >= slots.size()) return {};
    const Entity entity(slot, slots.generation(at));
    return {entity, type_->pending == 0 ? type_->find(entity).object
                                        : commands_.pending.find(*type_, entity).object};
}

bool IndexedType::differs(std::uint32_t slot) {
    const auto [entity, object] = value_in(slot);
    for (const LiveIndex* index : declared_) {
        const LiveIndex::Contents& held = *index->contents;
        if (object == nullptr
                ? bool(held.table.tenant(slot))
                : !held.table.holds(entity, held.reader.of_component(object, buffer_))) {
            return true;
        }
    }
    return false;
}

bool IndexedType::is_outdated(std::uint32_t slot) {
    // An entity that is new to the indexes, or whose queued value came or went with the turn, is no
    // sign of a write.
    if (!declared_[0]->contents->table.tenant(slot)) return false;
    if (type_->has_entries && commands_.pending.names(*type_, value_in(slot).first)) {
        make_stale(slot);
        return false;
    }
    return differs(slot);
}

STELE_DETAIL_INLINE void IndexedType::read_key(std::uint32_t slot) {
    const auto [entity, object] = value_in(slot);
    for (LiveIndex* index : declared_) {
        LiveIndex::Contents& held = *index->contents;
        if (object == nullptr) {
            held.table.erase(slot);
        } else if (const ByteView key = held.reader.of_component(object, buffer_);
                   !held.table.holds(entity, key)) {
            held.table.erase(slot);
            held.table.insert(entity, key);
        }
    }
}

void IndexedType::follow_turn() {
    const PendingWrites& pending = commands_.pending;
    const Turn now{pending.done(), pending.caller().first_own, pending.caller().subject.entity};
    const Turn last = std::exchange(turn_, now);
    if (queued_.empty()) return;
    const auto make_stale_between = [&](std::size_t a, std::size_t b) {
        auto at = std::ranges::lower_bound(queued_, std::min(a, b), {}, &Queued::place);
        for (; at != queued_.end() && at->place < std::max(a, b); ++at) make_stale(at->slot);
    };
    make_stale_between(last.done, now.done);
    make_stale_between(last.first_own, now.first_own);
    for (const Entity subject : {last.subject, now.subject}) {
        if (subject) make_stale(subject.index());
    }
}

bool IndexedType::watch_bytes() {
    const std::size_t passes = look_ups_to_skip();
    if (unit_ == 0 || passes == 0) return false;
    watched_.begin(unit_);
    for (const std::uint32_t slot : stale_) {
        void* object = value_in(slot).second;
        if (object == nullptr) continue;
        for (const LiveIndex* index : declared_) {
            const KeyReader& reader = index->contents->reader;
            const std::byte* key = reader.locate(object);
            for (const Plan::Run& run : reader.runs()) {
                if (!watched_.add(key + run.in_object, run.size)) return false;
            }
        }
    }
    watched_.finish(structure(), passes);
    return true;
}

STELE_DETAIL_NOINLINE void IndexedType::compare_watched() {
    // The jobs of a `par_each` find the keys of its start, since other jobs may be writing them.
    const LockMode mode = commands_.lock.mode.load(std::memory_order_relaxed);
    if (mode == LockMode::parallel || mode == LockMode::replacing) return;
    if (state_.load(std::memory_order_acquire) == State::watching &&
        watched_.let_pass(structure())) {
        return;
    }
    refresh();
}

STELE_DETAIL_NOINLINE void IndexedType::refresh() {
    const std::scoped_lock lock(mutex_);
    follow_turn();
    if (!rows_are_whole()) {
        // Only plain bytes are safe to read, and they have to be read again afterwards.
        state_ = State::stale;
        for (std::size_t i = 0; unit_ != 0 && i < stale_.size(); ++i) read_key(stale_[i]);
        return;
    }
    audit(watched_.take_passed());
    for (const std::uint32_t slot : stale_) read_key(slot);
    settle();

    // To prepare for look-ups that take no mutex pays only if no write comes between them.
    const bool quiet = !std::exchange(noted_, false);
    const State state = type_->pending != 0      ? State::stale
                        : !has_references()      ? State::current
                        : quiet && watch_bytes() ? State::watching
                                                 : State::stale;
    state_.store(state, std::memory_order_release);
    if (const std::uint32_t slot = std::exchange(late_write_, 0)) {
        misuse(late_write(slot).message());
    }
}

Error IndexedType::late_write(std::uint32_t slot) const {
    return invalid("a key in ", name, " of ", value_in(slot).first,
                   " was written through an old reference, so look-ups in its index may have "
                   "missed that; after a look-up, call edit again before you write a key");
}

Result<void> IndexedType::check() {
    if (type_ == nullptr) return {};
    const std::scoped_lock lock(mutex_);
    follow_turn();
    std::uint32_t missed = late_write_;
    each_slot([&](std::uint32_t slot) {
        if (missed == 0 && !is_stale(slot) && !awaits_audit(slot) && differs(slot)) missed = slot;
    });
    if (missed != 0) return late_write(missed);
    for (const LiveIndex* index : declared_) {
        if (index->contents->unique) STELE_TRY(check_unique(*index));
    }
    return {};
}

Result<void> IndexedType::check_unique(const LiveIndex& index) {
    // A table of its own, since to bring the index up to date would count as a look-up.
    const KeyReader& reader = index.contents->reader;
    KeyTable seen(reader.width());
    Result<void> outcome;
    each_slot([&](std::uint32_t slot) {
        const auto [entity, object] = value_in(slot);
        if (object == nullptr || !outcome) return;
        const ByteView key = reader.of_component(object, buffer_);
        if (const Entity other = seen.find(key).first) {
            outcome = invalid(other, " and ", entity, " have the same ", index.name(),
                              ", but its index is unique");
        }
        seen.insert(entity, key);
    });
    return outcome;
}

} // namespace stele::detail
