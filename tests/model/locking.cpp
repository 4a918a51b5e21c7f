#include "model/locking.hpp"

#include "model/naive.hpp"
#include "model/real.hpp"

#include <algorithm>

namespace model {
namespace {

constexpr std::array written{armor,        bag,     burning, mana, sprite,
                             burning_pair, follows, knows,   likes};
constexpr std::array tags{frozen, dazed, child_of, needs};

/// Its choices depend on its seed and on what `get` answers, but never on an `Outcome`.
class Writer {
  public:
    Writer(const Setup& setup, Subject& subject)
        : setup_(setup), random_(setup.seed), subject_(subject) {
        subject.extend();
        while (entities_.size() < 3) spawn();
    }

    void write_some() {
        for (std::size_t left = 1 + random_.below(12); left != 0; --left) {
            write();
            note_values();
        }
    }

    void note_values() {
        for (const Entity entity : entities_) {
            for (const Type type : written) {
                for (const Entity target : info[type].relation ? entities_ : Entities(1)) {
                    const std::optional<Datum> datum = subject_.get(type, entity, target);
                    if (!datum) continue;
                    notes.push_back(std::string(info[type].name) + " of " + to_string(entity) +
                                    " to " + to_string(target) + " is " + std::to_string(datum->n));
                    if (setup_.indexed[type]) note_holders({type, false, datum->n});
                }
            }
        }
        notes.emplace_back("no more");
    }

    std::vector<std::string> notes;

  private:
    void note_holders(const Key& key) {
        for (const Entity holder : subject_.look_up(key)) {
            notes.push_back(to_string(holder) + " has the key " + std::to_string(key.number));
        }
    }

    Part any_part(Type type) {
        const int n = info[type].tag ? 0 : static_cast<int>(random_.below(1000));
        return {type, {n}, info[type].relation ? random_.of(entities_) : Entity()};
    }
    Type any_type() { return random_.one_in(4) ? random_.of(tags) : random_.of(written); }

    void spawn() {
        Spawn request{.form = Spawn::Form::from_template, .parts = {any_part(armor)}};
        if (!entities_.empty()) request.parts.push_back(any_part(likes));
        entities_.push_back(subject_.spawn(request, Via::world).at(0));
    }

    void write() {
        const Type type = any_type();
        Command command{any_part(type), Op::set, random_.of(entities_), {}, info[type].late};
        switch (random_.below(10)) {
        case 0: return batch(type);
        case 1: return entities_.size() < 5 ? spawn() : void();
        case 2: return remove(command);
        case 3: command.op = Op::add; break;
        case 4: subject_.issue(command, Via::buffer); return subject_.end_buffer(true);
        case 5: break;
        default: return increase(command);
        }
        subject_.issue(command, Via::world);
    }

    void remove(Command command) {
        command.op = Op::remove;
        if (info[command.type].relation && random_.one_in(2)) {
            command.op = random_.of(std::array{Op::remove_targets, Op::remove_sources, Op::clear});
            if (command.op != Op::remove_targets) command.entity = {};
            if (command.op != Op::remove_sources) command.target = {};
        }
        subject_.issue(command, Via::world);
    }

    void increase(Command command) {
        if (info[command.type].tag) return;
        const std::optional<Datum> old = subject_.get(command.type, command.entity, command.target);
        if (old) {
            command.datum.n += old->n;
            command.op = random_.of(std::array{Op::set, Op::set_field, Op::edit});
            if (command.op == Op::edit && command.by_name) command.op = Op::set_field;
        }
        command.op == Op::set ? subject_.issue(command, Via::world) : subject_.edit(command);
    }

    void batch(Type type) {
        Batch made{{.aspect = info[type].aspect}};
        for (std::size_t left = random_.below(3); left != 0; --left) {
            const Part named = any_part(any_type());
            Term term{named.type, random_.one_in(2), info[named.type].aspect != info[type].aspect};
            if (named.target && random_.one_in(2)) term.target = named.target;
            made.filter.terms.push_back(term);
        }
        if (random_.one_in(4)) {
            made.removals.emplace_back(type, stele::IfAbsent::skip);
        } else {
            made.additions.emplace_back(any_part(type), random_.one_in(2)
                                                            ? stele::IfPresent::preserve
                                                            : stele::IfPresent::replace);
        }
        subject_.apply(made);
    }

    const Setup& setup_;
    Random random_;
    Subject& subject_;
    Entities entities_;
};

} // namespace

std::string compare_locked_with_unlocked(std::uint32_t seed) {
    Setup setup(seed);
    setup.max_entities = SIZE_MAX;
    Real real(setup, {});
    Naive naive(setup);
    Writer locked(setup, real);
    Writer unlocked(setup, naive);
    for (int round = 0; round < 20; ++round) {
        real.locked([&] { locked.write_some(); });
        unlocked.write_some();
        locked.note_values();
        unlocked.note_values();
    }
    const auto [ours, theirs] = std::ranges::mismatch(locked.notes, unlocked.notes);
    if (ours == locked.notes.end() || theirs == unlocked.notes.end()) return {};
    return "seed " + std::to_string(seed) + ": under a lock " + *ours + ", but without one " +
           *theirs;
}

} // namespace model
