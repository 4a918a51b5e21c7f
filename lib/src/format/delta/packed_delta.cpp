#include "format/delta/packed_delta.hpp"

#include "format/delta/predicted_rows.hpp"
#include "schema/limits.hpp"

#include <array>

namespace stele::detail {

namespace {

/// No list of blocks starts so, since a block has at least two bytes.
constexpr std::array prediction_tag{std::byte{1}, std::byte{1}};

struct DeltaStages {
    bool predicts = false;
    /// Of the pages that the first stage makes.
    std::uint64_t size = 0;
    ByteView bits{};
    ByteView script{};
    ByteView rest{};
    bool sound = true;
};

DeltaStages stages_of(ByteView delta) {
    WireReader in(delta);
    if (!std::ranges::equal(in.bytes(prediction_tag.size()), prediction_tag)) {
        return {.rest = delta};
    }
    DeltaStages stages{true, in.number(INT64_MAX / 2)};
    stages.bits = in.bytes(in.count());
    stages.script = in.bytes(in.count());
    stages.rest = in.bytes(in.left());
    stages.sound = !in.failed();
    return stages;
}

} // namespace

Result<Bytes> pack_delta(const Snapshot& base, const Snapshot& snapshot, const Limits& limits,
                         DeltaHistory& history, PredictorChooser& chooser) {
    const State& state = state_of(snapshot);
    PredictedRows rows = write_predicted_rows(state_of(base), history, state, chooser);
    // A reader holds these to the limit too.
    if (std::max<std::uint64_t>(rows.size, rows.script.size()) > limits.max_bytes) {
        rows = {.sections = state_of(base).sections};
    }
    history = std::move(rows.history);
    State between;
    between.sections = std::move(rows.sections);
    Outgoing rest = write_delta(between, state);
    const bool nothing_left = rest.directory.size() == 1;
    Bytes delta;
    if (!rows.script.empty() || nothing_left) {
        append(delta, prediction_tag);
        put_number(delta, rows.size);
        put_sized(delta, rows.bits);
        put_sized(delta, rows.script.empty()
                             ? Bytes()
                             : join_blocks(write_blocks({std::move(rows.script), {}})));
    }
    if (!nothing_left) append(delta, join_blocks(write_blocks(std::move(rest))));
    STELE_TRY(check_tick_size(delta.size(), limits));
    return delta;
}

Result<Bytes> pack_delta(const Snapshot& base, const Snapshot& snapshot, const Limits& limits) {
    DeltaHistory history;
    PredictorChooser chooser;
    return pack_delta(base, snapshot, limits, history, chooser);
}

Result<void> apply_packed_delta(DeltaChain& chain, ByteView delta, DeltaHistory& history) {
    const DeltaStages stages = stages_of(delta);
    if (!stages.predicts) {
        history = nullptr;
        return chain.apply(blocks_in(stages.rest));
    }
    if (stages.size > chain.limits().max_bytes) return too_many_bytes(chain.limits());
    STELE_LET(const Unpacked script, read_blocks(blocks_in(stages.script), chain.limits(), {}));
    if (!stages.sound || !script.pages.empty() ||
        !read_predicted_rows(script.directory, stages.bits, stages.size, chain.edit(stages.size),
                             history)) {
        return damaged("its predicted rows do not add up");
    }
    return stages.rest.empty() ? Result<void>() : chain.apply(blocks_in(stages.rest));
}

std::uint64_t work_of_delta(ByteView delta) {
    const DeltaStages stages = stages_of(delta);
    std::uint64_t raw = 0;
    for (const StoredBlock& block : blocks_in(stages.rest)) raw += block.raw_size;
    return 64 + stages.size / 4 + std::max<std::uint64_t>(delta.size(), raw / 64);
}

} // namespace stele::detail
