// The public journal, on top of its reader and writer.
#include <stele/journal.hpp>

#include "base/attempt.hpp"
#include "journal/read/broken_file.hpp"

#include <cstdio>

namespace stele {

using namespace detail;

Result<Journal> Journal::open(const std::filesystem::path& path, JournalOptions options) {
    STELE_TRY(in_file(path, check_tick_number(options.first_tick)));
    STELE_TRY(in_file(path, check_metadata(options.metadata)));
    if (options.keyframe_every == 0) {
        return in_file(path, invalid("`keyframe_every` has to be at least 1"));
    }
    STELE_LET(OpenJournal opened, in_file(path, open_or_rebuild(path, options.read_only)));
    auto file = std::make_shared<JournalFile>(path, std::move(options), std::move(opened.database));
    file->flaw = std::move(opened.flaw);
    auto reader = std::make_unique<JournalReader>(file);
    if (opened.write_lock) {
        STELE_LET(const Extent extent, reader->extent());
        file->writer.emplace(file->database, file->lock, std::move(*opened.write_lock),
                             file->options, extent);
    } else {
        file->unwritable = opened.write_lock.error();
        file->rebuild = try_to_rebuild;
    }
    return Journal(std::move(reader));
}

Journal::Journal(std::unique_ptr<JournalReader> reader) : reader_(std::move(reader)) {}
Journal::Journal(Journal&&) noexcept = default;

Journal& Journal::operator=(Journal&& other) noexcept {
    const Journal old(std::exchange(reader_, std::move(other.reader_)));
    last_status_ = other.last_status_;
    return *this;
}

Journal::~Journal() {
    if (reader_ == nullptr) return;
    attempt([&] {
        JournalFile& open = reader_->file();
        const bool reported = open.writer && open.writer->has_reported_failure();
        const Result<void> closed = open.close();
        if (closed || reported) return;
        std::fprintf(stderr, "stele: in the background: %s\n", closed.error().message().c_str());
    });
}

JournalReader& Journal::reader() const {
    if (reader_ == nullptr) misuse("the journal has been closed");
    return *reader_;
}

JournalFile& Journal::file() const { return reader().file(); }
Context Journal::context() const { return file().options.context; }

Result<Tick> Journal::record(const Snapshot& snapshot, std::span<const RecordedInput> inputs) {
    return file().write([&](JournalWriter& writer) {
        return writer.record(snapshot, write_inputs(snapshot.schema(), inputs), {});
    });
}

Result<Tick> Journal::record(const Snapshot& snapshot, const Step& step) {
    return file().write([&](JournalWriter& writer) {
        return writer.record(snapshot, write_inputs(snapshot.schema(), step.inputs()),
                             step.checkpoints());
    });
}

Result<void> Journal::mark(std::string_view name) {
    return file().write([&](JournalWriter& writer) { return writer.mark(name, std::nullopt); });
}

Result<void> Journal::mark(std::string_view name, Tick tick) {
    return file().write([&](JournalWriter& writer) { return writer.mark(name, tick); });
}

Result<void> Journal::flush() {
    return file().writer ? file().named(file().writer->flush()) : Result<void>();
}

void Journal::discard() {
    if (file().writer) file().writer->discard();
}

Result<void> Journal::resume() {
    return file().write([](JournalWriter& writer) { return writer.resume(std::nullopt); });
}

Result<void> Journal::resume(Tick next) {
    return file().write([&](JournalWriter& writer) { return writer.resume(next); });
}

RecordingStatus Journal::status() const {
    if (reader_ == nullptr) return last_status_;
    return file().writer ? file().writer->status() : RecordingStatus{0, std::nullopt, true};
}

Result<void> Journal::close() {
    Result<void> closed = file().close(&last_status_);
    reader_.reset();
    return closed;
}

Result<Snapshot> Journal::rewind(Tick tick) {
    return file().write([&](JournalWriter& writer) -> Result<Snapshot> {
        Result<Snapshot> world = reader().read_unnamed(
            [&](const Extent& extent) { return reader().player().at(extent, tick); });
        STELE_TRY(world);
        STELE_TRY(writer.cut({0, tick + 1}, true));
        return world;
    });
}

Result<void> Journal::trim(TickRange keep) {
    return file().write([&](JournalWriter& writer) { return writer.cut(keep, false); });
}

Result<void> Journal::trim_to_last(std::uint64_t count) {
    if (count == 0) return file().named<void>(invalid("a trim has to keep at least one tick"));
    STELE_LET(const TickRange keep, last(count));
    return keep.empty() ? Result<void>() : trim(keep);
}

Result<void> Journal::clear() {
    return file().write([](JournalWriter& writer) { return writer.clear(); });
}

std::optional<Error> Journal::flaw() const {
    if (!file().flaw || (file().writer && file().writer->has_cleared())) return std::nullopt;
    return in_file(file().path, *file().flaw);
}

Result<TickRange> Journal::ticks() const { return last(UINT64_MAX); }

Result<std::vector<TickRange>> Journal::ranges() const {
    STELE_LET(const Extent extent, reader().extent());
    return extent.to_vector();
}

Result<TickRange> Journal::last(std::uint64_t count) const {
    STELE_LET(const Extent extent, reader().extent());
    return extent.last(count);
}

Result<std::vector<TickMark>> Journal::marks() const { return reader().marks(); }

Result<Tick> Journal::tick_of(std::string_view mark) const { return reader().tick_of(mark); }

Result<TickInfo> Journal::info(Tick tick) const { return reader().info(tick); }

Result<Snapshot> Journal::at(Tick tick) const { return reader().at(tick); }

Result<std::vector<Checkpoint>> Journal::checkpoints(Tick tick) const {
    return reader().checkpoints(tick);
}

Result<JournalCursor> Journal::cursor() const {
    STELE_LET(const Extent all, reader().extent());
    STELE_TRY(file().named(all.require_some({0, end_of_ticks})));
    return cursor(all.span().first);
}

Result<JournalCursor> Journal::cursor(Tick tick) const {
    JournalCursor made(
        std::make_unique<JournalReader>(reader().shared_file(), Player::Keep::several));
    STELE_TRY(made.seek(tick));
    return made;
}

} // namespace stele
