#!/usr/bin/env bash
# Each link of the manual leads to a file and heading that exist, and the README lists each page.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

checked=0
for page in "$SOURCE"/{README,CHANGELOG}.md "$SOURCE"/docs/*.md; do
    [[ $page != */docs/* ]] || grep -qF "(docs/${page##*/})" "$SOURCE/README.md" || fail "the README does not list $page"
    while IFS='#' read -r file heading; do
        target=${file:+${page%/*}/$file}
        [[ -e ${target:=$page} ]] || fail "$page links to $file, which is not there"
        [[ ! $heading ]] || grep -qxF -- "$heading" <(sed -n 's/^#\+ //p' "$target" | tr 'A-Z ' 'a-z-' | tr -d '.,`') ||
            fail "$page links to $file#$heading, which is not there"
        checked=$((checked + 1))
    done < <(awk '/^```/ { code = !code } !code' "$page" | grep -oE '\]\([^):]*\)' | tr -d '])(')
done
((checked > 100)) || fail "found only $checked links"
