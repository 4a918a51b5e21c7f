// Finding an entity anywhere in a journal. `file` is the journal's name, for errors.
#pragma once

#include <stele/questions.hpp>

namespace cli {

/// An id, null for the word `resources`, or the one entity that had this name in `ticks`. If none
/// had, it is the one that had it elsewhere in the recording.
stele::Entity recorded_entity(const stele::Journal& journal, const std::string& file,
                              const std::string& text, stele::TickRange ticks);

/// It is trouble unless the entity lives at one of `ticks`, and the message says where it does.
void require_life(const stele::Journal& journal, const std::string& file, stele::Entity entity,
                  stele::TickRange ticks);

} // namespace cli
