#include "journal/reader.hpp"

#include "journal/marks.hpp"

namespace stele::detail {

Result<void> JournalFile::close(RecordingStatus* last) {
    Result<void> closed = writer ? writer->close() : Result<void>();
    if (writer && last != nullptr) *last = writer->status();
    writer.reset();
    return named(std::move(closed));
}

Result<Extent> JournalReader::extent() {
    return read([](const Extent& extent) { return Result<Extent>(extent); });
}

Result<TickInfo> JournalReader::info(Tick tick) {
    return read([&](const Extent& extent) { return player_.info(extent, tick); });
}

Result<Snapshot> JournalReader::at(Tick tick) {
    return read([&](const Extent& extent) { return player_.at(extent, tick); });
}

Result<std::vector<Checkpoint>> JournalReader::checkpoints(Tick tick) {
    return read([&](const Extent& extent) { return player_.checkpoints(extent, tick); });
}

Result<std::vector<TickMark>> JournalReader::marks() {
    return read([&](const Extent& extent) { return read_marks(file_->database, extent); });
}

Result<Tick> JournalReader::tick_of(std::string_view mark) {
    const Result<std::vector<TickMark>> all = marks();
    STELE_TRY(all);
    return file_->named(find_mark(*all, mark));
}

Result<void> JournalReader::each_schema(FunctionRef<bool(const Schema&)> visit) {
    return read([&](const Extent&) {
        bool going = true;
        return file_->database.query("SELECT id FROM headers", {}, [&](const SqlRow& row) {
            if (!going) return;
            const Result<const Header*> header = player_.header(row.number(0));
            going = !header || visit(*(*header)->schema);
        });
    });
}

} // namespace stele::detail
