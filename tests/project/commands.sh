#!/usr/bin/env bash
# The manual's tables of commands have the same commands, words and flags as `--help`.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# One line for a command: its name and words, then its flags in order.
summary() { echo "$(tr -d '[]' <<<"$1" | sed 's/\.\.\.//g'):" "$(grep -oE -- '--[a-z-]+' <<<"$2" | sort | xargs)"; }

for command in $(stele --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'); do
    stele "$command" --help >help.txt
    summary "$(sed -n 's/^Usage: stele \(.*\) \[OPTIONS\]/\1/p' help.txt)" \
        "$(sed -n '/^Options:/,/^$/p' help.txt | awk '/^  -/ && !/^  (-h,|--limit)/ { print $1 }')"
done | sort >tool.txt

# shellcheck disable=SC2016 # those are Markdown's backticks
awk '/^\| Command /, /^$/' "$SOURCE/docs/commands.md" | sed -n 's/^| `\([^`]*\)` |\([^|]*\)|.*/\1|\2/p' |
    sed 's/RANGE/--from --to --last/; s/FILTERS/--ignore --tolerance --ignore-layout/' |
    while IFS='|' read -r words flags; do summary "$words" "$flags"; done | sort >manual.txt

(($(wc -l <tool.txt) > 15)) || fail "found too few commands in --help"
diff manual.txt tool.txt || fail "docs/commands.md (<) disagrees with --help (>)"
