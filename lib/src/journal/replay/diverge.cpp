// Two recordings side by side. Worlds are decoded only where hashes differ, but every blob's
// checksum is checked, so that damage is never taken for agreement.
#include "journal/read/scan.hpp"
#include "journal/replay/mismatch.hpp"

namespace stele {

using namespace detail;

namespace {

class Recording {
  public:
    explicit Recording(const Journal& journal) : reader(JournalAccess::new_reader(journal)) {}

    /// A tick that is not `continued` from the one before needs its whole chain.
    Result<TickInfo> checked_info(Tick tick, bool continued) {
        Result<TickInfo> info = reader.read_unnamed([&](const Extent& now) -> Result<TickInfo> {
            STELE_LET(TickInfo read, reader.player().info(now, tick));
            if (!continued && read.has_world) STELE_TRY(reader.player().at(now, tick));
            STELE_TRY(reader.player().check_blobs(now, tick));
            return read;
        });
        if (failed_with(info, ErrorCode::damaged)) {
            info = Error(ErrorCode::damaged,
                         to_string(damage_from(reader, extent, tick, info.error())));
        }
        return reader.file().named(std::move(info));
    }

    /// The result is valid until the next call.
    Result<RunOfTick> run(const TickInfo& info, bool with_checkpoints) {
        STELE_LET(const Snapshot end, reader.at(info.tick));
        if (!with_checkpoints) return RunOfTick{end, {}};
        STELE_LET(checkpoints_, reader.checkpoints(info.tick));
        return RunOfTick{end, checkpoints_};
    }

    Result<void> start(FilterCheck& names) {
        STELE_LET(extent, reader.extent());
        return offer_schemas(reader, names);
    }

    [[nodiscard]] std::string contents() const {
        return in_file(reader.file().path, invalid(extent.contents())).message();
    }

    JournalReader reader;
    Extent extent;

  private:
    std::vector<Checkpoint> checkpoints_;
};

class Divergence {
  public:
    Divergence(const Journal& first, const Journal& second, const ReplayOptions& options)
        : first_(first), second_(second), options_(options) {}

    Result<Comparison> find() {
        FilterCheck names(options_.filter);
        STELE_TRY(first_.start(names));
        STELE_TRY(second_.start(names));
        const Extent both = first_.extent.within(second_.extent.ranges());
        const Extent chosen = both.within(options_.ticks);
        if (chosen.empty()) {
            return Error(ErrorCode::not_found, cat("the journals have no tick in common",
                                                   both.empty() ? "" : " in that range", "; ",
                                                   first_.contents(), "; ", second_.contents()));
        }
        STELE_TRY(names.outcome());
        found_.compared = chosen.to_vector();
        found_.only_first =
            first_.extent.within(options_.ticks).without(chosen.ranges()).to_vector();
        found_.only_second =
            second_.extent.within(options_.ticks).without(chosen.ranges()).to_vector();
        const Result<void> scanned = each_tick(chosen, options_.progress, [&](Tick tick) {
            return compare(tick, tick != 0 && chosen.holds(tick - 1));
        });
        if (scanned && found_.mismatch) find_later_changes(*found_.mismatch, both);
        if (scanned) return std::move(found_);
        if (!found_.mismatch) return scanned.error();
        return Error(scanned.error().code(),
                     cat(scanned.error().message(), "; before that, they first differ at tick ",
                         found_.mismatch->tick));
    }

  private:
    Result<bool> compare(Tick tick, bool continued) {
        STELE_LET(TickInfo a, first_.checked_info(tick, continued));
        STELE_LET(TickInfo b, second_.checked_info(tick, continued));
        if (found_.mismatch) {
            if (!found_.healed && a.hash == b.hash) found_.healed = tick;
            return true;
        }
        if (!found_.inputs && a.inputs != b.inputs &&
            !same_inputs(options_.filter, a.inputs, b.inputs)) {
            found_.inputs = {tick, std::move(a.inputs), std::move(b.inputs)};
        }
        const bool agreed_before = std::exchange(agreed_, true) && continued;
        if (a.hash == b.hash && same_checkpoints(a.checkpoints, b.checkpoints)) return true;
        if (a.has_world && b.has_world) {
            const bool checkpoints = !a.checkpoints.empty() && !b.checkpoints.empty();
            STELE_LET(const RunOfTick first, first_.run(a, checkpoints));
            STELE_LET(const RunOfTick second, second_.run(b, checkpoints));
            compare_runs(tick, first, second, options_.filter, found_);
        } else {
            compare_runs(tick, RunOfTick(a), RunOfTick(b), options_.filter, found_);
            agreed_ = a.hash == b.hash;
        }
        if (!found_.mismatch) return true;
        if (a.hash == b.hash) found_.healed = tick;
        found_.mismatch->may_be_earlier =
            !agreed_before && found_.mismatch->agreed.empty() && !same_hash_before(tick);
        return true;
    }

    /// It may go past the range, where a tick that cannot be read only ends the search.
    void find_later_changes(Mismatch& found, const Extent& both) {
        for (auto tick = both.from(found.tick); tick && !found.changes_at;
             tick = both.from(*tick + 1)) {
            const Result<TickInfo> a = first_.reader.info(*tick);
            const Result<TickInfo> b = second_.reader.info(*tick);
            if (!a || !b) return;
            if (!a->has_world || !b->has_world) continue;
            const Result<Snapshot> first = first_.reader.at(*tick);
            const Result<Snapshot> second = second_.reader.at(*tick);
            if (!first || !second) return;
            found.changes = diff(*first, *second);
            found.changes_at = tick;
        }
    }

    bool same_hash_before(Tick tick) {
        const Result<TickInfo> a = first_.reader.info(tick - 1);
        const Result<TickInfo> b = second_.reader.info(tick - 1);
        return a && b && a->hash == b->hash;
    }

    Recording first_;
    Recording second_;
    const ReplayOptions& options_;
    Comparison found_;
    /// Whether the last tick was judged to end the same.
    bool agreed_ = false;
};

} // namespace

Result<Comparison> diverge(const Journal& first, const Journal& second,
                           const ReplayOptions& options) {
    return Divergence(first, second, options).find();
}

} // namespace stele
