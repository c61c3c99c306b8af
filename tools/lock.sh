#!/bin/sh
# Rewrites the files of exact versions from pyproject.toml. Needs uv. Add --upgrade to move on.
set -e
lock() { uv pip compile pyproject.toml --universal --no-header --no-annotate --quiet "$@"; }

sed -i.old '/^-e \.$/d' requirements.txt && rm requirements.txt.old
lock --python-version 3.11 -o requirements.txt "$@"
lock --python-version 3.11 --extra dev -c requirements.txt -o tools/requirements-dev.txt "$@"
lock --python-version 3.11 --extra site -c requirements.txt -o tools/requirements-site.txt "$@"
echo "-e ." >> requirements.txt
