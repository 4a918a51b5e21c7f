#!/usr/bin/env bash
# Each folder includes only itself, the folders before it, and its own third parties.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# Every folder of lib/src, in order. Its first part is its layer.
folders=(
    base schema
    snapshot/{pages,index,validate,edit}
    format format/{binary,delta,json}
    transform/{retype,diff,migrate,extract,patch,merge,condition}
    world/{binding,storage,events,relations,registry,commands,index,core,query,capture,bridge,api}
    store
    journal/{sqlite,rows,file,record,read,replay,questions}
    sql view tool
)
# These are apart only for the sake of the build, and count as the folder above.
declare -A part_of=([snapshot/pages/avx2]=snapshot/pages [store/native]=store [view/journal]=view)

# The public headers of each layer. Any of its folders may include them.
declare -A public=(
    [base]="entity jobs result text version detail/build detail/function_ref detail/hints detail/large detail/memory
        detail/slot_array"
    [schema]="adapter fields glm limits paged schema tick type value detail/aggregate detail/bind detail/binding
        detail/bind_adapted detail/bind_listed detail/savable
        detail/class_layout detail/construct detail/containers detail/key_path detail/listing detail/maps
        detail/page_marks detail/pointers detail/standard_name detail/tuples detail/type_key detail/variants
        detail/derived detail/refusal detail/converted detail/engines detail/flags detail/times detail/unicode"
    [snapshot]="builder snapshot"
    [format]="codec diff"
    [transform]="condition evolution extract merge migration patch show"
    [world]="batch commands convert events index lock outcome pair_lists pair_to query reader relation shared_relation
        snapshot_ring step template terms world detail/cursor detail/filter detail/pair_storage detail/parts detail/run_pairs
        sorted_query detail/raw_event detail/sort_keys detail/storage detail/locations
        detail/sparse_records detail/type_columns accessor world_ref bridge columns entt
        detail/entt_context detail/entt_registry detail/entt_entities detail/entt_groups detail/entt_ids detail/entt_order detail/entt_pools"
    [store]="file_system pending save_slots store"
    [journal]="journal journal_cursor questions replay salvage"
    [sql]="sql"
    [view]="stele view viewer"
)

# By the name that a file is included by: its folder, or for a public header its layer's first.
declare -A folder_of rank first_in
for i in "${!folders[@]}"; do
    rank[${folders[$i]}]=$i
    : "${first_in[${folders[$i]%%/*}]:=${folders[$i]}}"
done
for layer in "${!public[@]}"; do
    for name in ${public[$layer]}; do
        [[ -f $SOURCE/lib/include/stele/$name.hpp ]] || fail "there is no stele/$name.hpp"
        folder_of[stele/$name.hpp]=${first_in[$layer]}
    done
done
while read -r file; do
    name=${file#*/}
    folder=${name%/*}
    [[ $file == include/* ]] || folder_of[$name]=${part_of[$folder]:-$folder}
    [[ -v rank[${folder_of[$name]:-none}] ]] || fail "lib/$file has no place in tests/project/layers.sh"
done < <(cd "$SOURCE/lib" && find include src -name '*pp')

# Whether a file, of this layer, may include a header that is not stele's.
may_use() {
    case $3:$1 in
    # The library has no business with terminals, or with git's files.
    *.h:tools/cli/native/* | fstream:tools/cli/git.cpp | sys/mman.h:lib/src/base/memory.cpp) return 0 ;;
    # Only the optional header and its parts know EnTT.
    entt/*:lib/include/stele/entt.hpp | entt/*:lib/include/stele/detail/entt_*) return 0 ;;
    entt/*) return 1 ;;
    esac
    local owners
    case $3 in
    xxhash.h) owners=snapshot ;;
    zstd.h | flatbuffers/* | *_generated.h) owners=format ;;
    rapidjson/*) owners="base format" ;;
    fast_float/*) owners=base ;;
    utf8proc.h) owners=transform ;;
    zlib.h) owners="sql view" ;;
    websocketpp/*) owners=view ;;
    sqlite3.h) owners="journal sql" ;;
    CLI/* | fmt/* | httplib.h) owners=tool ;;
    unistd.h | fcntl.h | windows.h | sys/* | fstream) owners=store ;;
    *) return 0 ;;
    esac
    [[ $1 != lib/include/* && " $owners " == *" $2 "* ]]
}

checked=0
faults=()
while IFS=: read -r file header; do
    folder=${folder_of[${file#lib/*/}]:-tool}
    used=${folder_of[$header]:-}
    if [[ ! $used ]]; then
        may_use "$file" "${folder%%/*}" "$header" || faults+=("$file includes $header, of another layer's third party")
    elif ((rank[$used] > rank[$folder])); then
        faults+=("$file includes $header, which comes later")
    elif [[ $header != stele/* && $file != lib/src/* ]]; then
        faults+=("$file includes the private $header")
    fi
    checked=$((checked + 1))
done < <(cd "$SOURCE" && grep -r --include='*pp' '^#include' lib tools/cli | sed -E 's/#include [<"]([^>"]*)[>"].*/\1/')
((${#faults[@]} == 0)) || fail "$(printf '%s\n' "${faults[@]}")"
((checked > 100)) || fail "found only $checked includes"

# The architecture page lists the same folders in the same order, and names only files that exist.
page=$SOURCE/docs/architecture.md
listed=$(sed -nE 's/^\| \x60([a-z/]+)\x60 \|.*/\1/p' "$page" | xargs)
[[ "$listed tool" == "${folders[*]}" ]] || fail "docs/architecture.md lists these folders: $listed"
while read -r name; do
    [[ -v folder_of[$name] ]] || fail "docs/architecture.md names $name, which is not there"
done < <(grep -oE '[a-z_/]+\.[ch]pp' "$page")
echo "$checked includes respect the layers"
