// Looking for local entities in the values that a capture would save.
#include "world/capture/capture.hpp"
#include "world/storage/local_handles.hpp"

namespace stele::detail {
namespace {

class SavedValues {
  public:
    explicit SavedValues(bool trusting) : trusting_(trusting) {}

    Result<void> outcome;

    /// `table` is null for a resource.
    void column(const LiveType& type, const LiveColumn& values, const LiveTable* table) {
        const std::size_t rows = table == nullptr ? 1 : table->size;
        for (std::size_t page = 0; may_name(type) && page < ranges_for(rows); ++page) {
            if (trusts(type) && values.marks[page] == Mark::clean) continue;
            for (std::size_t i = 0; i < rows_in_range(rows, page); ++i) {
                const std::size_t row = page * page_rows + i;
                object(type, table == nullptr ? Entity() : table->entity(row), values.at(row));
            }
        }
    }

    void pairs(const LiveRelation& relation) {
        if (!may_name(relation)) return;
        relation.each_payload(trusts(relation), [&](Entity source, std::byte* payload) {
            object(relation, source, payload);
        });
    }

    void events(const LiveReader& reader) {
        const LiveType& relation = *reader.relation;
        if (!may_name(relation) || !outcome) return;
        const ObjectArray aligned(relation.objects, 1);
        for (std::size_t i = trusts(relation) ? reader.unchanged() : 0; i < reader.log().size();
             ++i) {
            const EventLog::Entry event = reader.log()[i];
            if (event.payload.empty()) continue;
            relation.objects.copy_payload(aligned.data(), event.payload.data());
            object(relation, event.source, aligned.data());
        }
        if (!outcome) outcome = outcome.error().within("an unread event of " + reader.name());
    }

  private:
    static bool may_name(const LiveType& type) { return !type.transient() && type.holds_entities; }
    [[nodiscard]] bool trusts(const LiveType& type) const {
        return trusting_ && !type.objects.plan().indirect;
    }
    void object(const LiveType& type, Entity owner, void* value) {
        if (!outcome) return;
        if (const Entity local = find_local(type, value, trusting_)) {
            outcome = names_local(type, owner, local);
        }
    }

    bool trusting_;
};

} // namespace

Result<void> check_no_locals(Core& core, bool trusting) {
    const ModeLock mode_lock(core.commands.lock, LockMode::adapting, "take a snapshot");
    SavedValues values(trusting);
    for (const Aspect* aspect : core.storage.aspects) {
        if (aspect->transient) continue;
        for (TableData* data : aspect->ordered) {
            if (data->size == 0) continue;
            auto& table = static_cast<LiveTable&>(*data);
            table.spread_marks();
            for (const LiveTable::Stored& part : table.stored) {
                values.column(*part.type, part.column, &table);
            }
        }
    }
    for (const LiveRelation* relation : core.types.relations) values.pairs(*relation);
    for (const LiveResource* each : core.types.resources) {
        values.column(*each, each->column, nullptr);
    }
    for (const LiveReader* reader : core.types.readers) values.events(*reader);
    return values.outcome;
}

} // namespace stele::detail
