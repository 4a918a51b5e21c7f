#!/usr/bin/env bash
# The viewer's Content-Security-Policy has the hashes of the script and the style sheet in the page.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

"$BUILD/bin/stele" view "$SOURCE/examples/cellar/base.json" -o page.html
python3 - <<'END'
import base64, hashlib, re, sys

page = open("page.html", "rb").read()
wrong = []
for kind, pattern in ("script", rb'<script type="module">(.*?)</script>'), ("style", rb"<style>(.*?)</style>"):
    digest = hashlib.sha256(re.search(pattern, page, re.S)[1]).digest()
    directive = f"{kind}-src 'sha256-{base64.b64encode(digest).decode()}';"
    if directive.encode() not in page:
        wrong.append(f"the policy in viewer/page.html needs: {directive}")
sys.exit("\n".join(wrong) or None)
END
