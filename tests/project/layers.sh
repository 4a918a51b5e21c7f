#!/usr/bin/env bash
# Each layer includes only itself, the layers before it, and its own third parties.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

layers=(types snapshot evolve world diff codec merge store journal sql view tool)
declare -A rank
for i in "${!layers[@]}"; do rank[${layers[$i]}]=$i; done

# The layer of a header, as it is included. Nothing for the standard library and the system.
layer_of() {
    case $1 in
    stele/snapshot.hpp | stele/builder.hpp) echo snapshot ;;
    stele/evolution.hpp | stele/migration.hpp | stele/extract.hpp) echo evolve ;;
    stele/world.hpp | stele/query.hpp | stele/relation.hpp | stele/convert.hpp | stele/batch.hpp | stele/commands.hpp | \
        stele/events.hpp | stele/jobs.hpp | stele/lock.hpp | stele/outcome.hpp | stele/pair_to.hpp | stele/reader.hpp | \
        stele/pair_lists.hpp | stele/shared_relation.hpp | stele/snapshot_ring.hpp | stele/step.hpp | stele/template.hpp | \
        stele/terms.hpp | stele/detail/cursor.hpp | \
        stele/detail/filter.hpp | stele/detail/notice.hpp | stele/detail/pair_storage.hpp | stele/detail/parts.hpp | \
        stele/detail/storage.hpp) echo world ;;
    stele/diff.hpp | stele/show.hpp) echo diff ;;
    stele/patch.hpp | stele/merge.hpp) echo merge ;;
    stele/codec.hpp) echo codec ;;
    stele/store.hpp | stele/file_system.hpp | stele/save_slots.hpp) echo store ;;
    stele/journal.hpp | stele/journal_cursor.hpp | stele/replay.hpp) echo journal ;;
    stele/sql.hpp) echo sql ;;
    stele/view.hpp | stele/stele.hpp) echo view ;;
    stele/*) echo types ;;
    */*.hpp) [[ -v rank[${1%%/*}] ]] && echo "${1%%/*}" ;;
    esac
    return 0
}

# The one layer that may use a third party's header.
owner_of() {
    case $1 in
    xxhash.h) echo snapshot ;;
    zstd.h | rapidjson/* | flatbuffers/* | *_generated.h) echo codec ;;
    sqlite3.h) echo journal ;;
    CLI/* | fmt/*) echo tool ;;
    unistd.h | fcntl.h | windows.h | sys/* | fstream) echo store ;;
    esac
}

checked=0
while IFS=: read -r file header; do
    case $file in
    lib/include/*) layer=$(layer_of "${file#lib/include/}") ;;
    lib/src/*) layer=$(layer_of "${file#lib/src/}.hpp") ;;
    *) layer=tool ;;
    esac
    [[ $layer ]] || fail "$file is in no layer"
    used=$(layer_of "$header")
    owner=$(owner_of "$header")
    # The library has no business with terminals, or with git's files.
    case $file:$header in tools/cli/native/*.h | tools/cli/git.cpp:fstream) owner=tool ;; esac
    [[ $file:$header != lib/src/types/memory.cpp:sys/mman.h ]] || owner=types
    [[ $layer:$header != sql:sqlite3.h ]] || owner=sql
    if [[ $used ]] && ((rank[$used] > rank[$layer])); then fail "$file includes $header, of a later layer"; fi
    if [[ $used && $header != stele/* && $file != lib/src/* ]]; then fail "$file includes the private $header"; fi
    if [[ $owner && ($owner != "$layer" || $file == lib/include/*) ]]; then fail "$file includes $header"; fi
    checked=$((checked + 1))
done < <(cd "$SOURCE" && grep -r --include='*pp' '^#include' lib tools/cli | sed -E 's/#include [<"]([^>"]*)[>"].*/\1/')
((checked > 100)) || fail "found only $checked includes"
echo "$checked includes respect the layers"
